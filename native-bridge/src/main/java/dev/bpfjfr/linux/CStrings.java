package dev.bpfjfr.linux;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;

/** NUL-terminated text in the kernel's structures. */
public final class CStrings {
    private CStrings() {}

    /** The text at {@code offset}, which ends at a NUL or after {@code capacity} bytes. */
    public static String read(ByteBuffer buffer, int offset, int capacity) {
        int length = 0;
        while (length < capacity && buffer.get(offset + length) != 0) {
            length++;
        }
        byte[] bytes = new byte[length];
        buffer.get(offset, bytes);
        return new String(bytes, UTF_8);
    }
}
