package dev.bpfjfr.boot;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipInputStream;

/**
 * A jar that is stored, uncompressed, in another, and read in place. The JVM indexes an agent's jar before {@code main},
 * so the thousands of classes that only {@code method=} and the commands need are kept out of that index.
 */
final class InnerJar {
    private static final int END_BYTES = 22;
    private static final int HEADER_BYTES = 46;

    private final ZipFile outer;
    private final ZipEntry self;
    private final Map<String, Integer> offsets = new HashMap<>();

    InnerJar(ZipFile outer, ZipEntry self) throws IOException {
        this.outer = outer;
        this.self = self;
        // The build writes no comment, so the end record is last. It locates the central directory.
        ByteBuffer end = read(self.getSize() - END_BYTES, END_BYTES);
        ByteBuffer directory = read(end.getInt(16), end.getInt(12));
        for (int at = 0; at < directory.limit(); ) {
            byte[] name = new byte[directory.getChar(at + 28)];
            directory.get(at + HEADER_BYTES, name);
            offsets.put(new String(name, UTF_8), directory.getInt(at + 42));
            at += HEADER_BYTES + name.length + directory.getChar(at + 30) + directory.getChar(at + 32);
        }
    }

    private InputStream from(long offset) throws IOException {
        InputStream in = outer.getInputStream(self);
        in.skipNBytes(offset);
        return in;
    }

    private ByteBuffer read(long offset, int length) throws IOException {
        try (InputStream in = from(offset)) {
            return ByteBuffer.wrap(in.readNBytes(length)).order(LITTLE_ENDIAN);
        }
    }

    boolean has(String name) {
        return offsets.containsKey(name);
    }

    InputStream open(String name) throws IOException {
        Integer offset = offsets.get(name);
        if (offset == null) {
            throw new IOException("No entry " + name);
        }
        ZipInputStream in = new ZipInputStream(from(offset));
        in.getNextEntry();
        return in;
    }
}
