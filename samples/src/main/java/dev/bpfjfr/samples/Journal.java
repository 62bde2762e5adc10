package dev.bpfjfr.samples;

import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;

/** Appends far too much for each order, and syncs with {@code FileDescriptor.sync()}, for which JFR has no event. */
final class Journal implements AutoCloseable {
    private static final int ENTRY_MEGABYTES = 96;

    private final byte[] megabyte = new byte[1 << 20];
    private final Path file;
    private final FileOutputStream out;

    Journal(Path directory) throws IOException {
        // Random data, because a compressing file system would write zeros too quickly.
        new Random().nextBytes(megabyte);
        file = Files.createFile(directory.resolve("orders.journal"));
        out = new FileOutputStream(file.toFile());
    }

    void write() throws IOException {
        for (int i = 0; i < ENTRY_MEGABYTES; i++) {
            out.write(megabyte);
        }
    }

    long sync() throws IOException {
        ThreadClock start = ThreadClock.now();
        out.getFD().sync();
        return start.asleepSince();
    }

    @Override
    public void close() throws IOException {
        out.close();
        Programs.delete(file);
    }
}
