package dev.bpfjfr.it.apps;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Makes system calls that nothing else makes: lseek(2) to an offset that carries a mark and a number. */
public final class Marks implements AutoCloseable {
    public static final long MARK = 0x5aL << 32;

    private final RandomAccessFile file;

    public Marks() throws IOException {
        Path path = Files.createTempFile("marks", null);
        file = new RandomAccessFile(path.toFile(), "r");
        Files.delete(path);
    }

    public void mark(int number) {
        try {
            file.seek(MARK + number);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
