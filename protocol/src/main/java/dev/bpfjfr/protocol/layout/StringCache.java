package dev.bpfjfr.protocol.layout;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Decodes UTF-8 without allocating for the short texts that keep coming back, such as thread names. */
final class StringCache {
    private static final int SLOTS = 64;
    private static final int MAX_LENGTH = 128;

    private final byte[][] encoded = new byte[SLOTS][];
    private final String[] decoded = new String[SLOTS];

    String get(ByteBuffer data, int at, int length) {
        if (length > MAX_LENGTH) {
            return new String(copy(data, at, length), UTF_8);
        }
        int hash = length;
        for (int i = 0; i < length; i++) {
            hash = 31 * hash + data.get(at + i);
        }
        int slot = (hash ^ hash >>> 7) & (SLOTS - 1);
        if (!matches(encoded[slot], data, at, length)) {
            encoded[slot] = copy(data, at, length);
            decoded[slot] = new String(encoded[slot], UTF_8);
        }
        return decoded[slot];
    }

    private static boolean matches(byte @Nullable [] known, ByteBuffer data, int at, int length) {
        if (known == null || known.length != length) {
            return false;
        }
        for (int i = 0; i < length; i++) {
            if (known[i] != data.get(at + i)) {
                return false;
            }
        }
        return true;
    }

    private static byte[] copy(ByteBuffer data, int at, int length) {
        byte[] bytes = new byte[length];
        data.get(at, bytes);
        return bytes;
    }
}
