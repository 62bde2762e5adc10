package dev.bpfjfr.jfr.hotspot;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Follows words of the JVM's memory that may be pointers, to find where HotSpot keeps a value that is known. */
final class PointerSearch {
    private final ProcFile memory;

    /** From the start of each to its end. */
    private final NavigableMap<Long, Long> mappings = new TreeMap<>();

    PointerSearch(ProcFile memory) throws IOException {
        this.memory = memory;
        for (String line : Files.readAllLines(Path.of("/proc/self/maps"), ISO_8859_1)) {
            int dash = line.indexOf('-');
            int space = line.indexOf(' ');
            if (line.startsWith("rw", space + 1)) {
                mappings.put(
                        Long.parseUnsignedLong(line, 0, dash, 16), Long.parseUnsignedLong(line, dash + 1, space, 16));
            }
        }
    }

    /** Empty unless it points to writable memory. A failed read throws, which JFR counts among the application's exceptions. */
    ByteBuffer at(long pointer, int length) {
        Map.Entry<Long, Long> mapping = mappings.floorEntry(pointer);
        byte[] bytes = new byte[length];
        int read = mapping != null && pointer < mapping.getValue() ? memory.read(pointer, bytes) : 0;
        return ByteBuffer.wrap(bytes, 0, read).order(LITTLE_ENDIAN);
    }
}
