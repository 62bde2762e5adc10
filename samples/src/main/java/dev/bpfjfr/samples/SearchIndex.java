package dev.bpfjfr.samples;

import java.io.IOException;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A mapped file that is not in the page cache. JFR shows a thread in a major page fault as running. */
final class SearchIndex implements AutoCloseable {
    private static final int SEGMENT_MEGABYTES = 160;
    private static final int SEGMENT_BYTES = SEGMENT_MEGABYTES << 20;
    private static final int STRIDE = 256 << 10;

    private final Path file;
    private final MappedByteBuffer index;
    private int searches;

    @SuppressWarnings("UnusedVariable") // It keeps the compiler from dropping the reads.
    private volatile int checksum;

    /** Each search gets a segment of its own, because it pulls that segment into the page cache. */
    SearchIndex(Path directory, int segments) throws IOException, InterruptedException {
        file = Files.createFile(directory.resolve("search.index"));
        String count = "count=" + segments * SEGMENT_MEGABYTES;
        Programs.run(List.of("dd", "if=/dev/urandom", "of=" + file, "bs=1M", count, "conv=fsync", "status=none"));
        Programs.run(List.of("dd", "if=" + file, "iflag=nocache", "count=0", "status=none"));
        try (FileChannel channel = FileChannel.open(file)) {
            index = channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size());
        }
    }

    long scan() throws IOException {
        int segment = searches++ % (index.capacity() / SEGMENT_BYTES) * SEGMENT_BYTES;
        ThreadClock start = ThreadClock.now();
        int sum = 0;
        // Reads backwards, to defeat the kernel's read-ahead.
        for (int offset = SEGMENT_BYTES - 1; offset >= 0; offset -= STRIDE) {
            sum += index.get(segment + offset);
        }
        checksum = sum;
        return start.asleepSince();
    }

    @Override
    public void close() throws IOException {
        Programs.delete(file);
    }
}
