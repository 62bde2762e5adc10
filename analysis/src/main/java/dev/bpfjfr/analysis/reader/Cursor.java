package dev.bpfjfr.analysis.reader;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads JFR's encodings of numbers and strings from a chunk. Damage shows as a {@link RuntimeException}. */
final class Cursor {
    // The byte that a string begins with.
    static final byte NULL = 0;
    static final byte EMPTY = 1;
    static final byte POOLED = 2;
    static final byte UTF8 = 3;
    static final byte CHARS = 4;
    static final byte LATIN1 = 5;

    private static final long HIGH_BITS = 0x8080808080808080L;

    private final ByteBuffer bytes;
    int position;

    Cursor(ByteBuffer bytes, long position) {
        this.bytes = bytes;
        this.position = (int) Objects.checkIndex(position, bytes.limit() + 1L);
    }

    byte nextByte() {
        return bytes.get(position++);
    }

    /** LEB128, but for a ninth byte, all of whose bits count. */
    long nextLong() {
        byte first = nextByte();
        if (first >= 0) {
            return first;
        }
        long value = first & 0x7fL;
        for (int shift = 7; shift < 56; shift += 7) {
            byte next = nextByte();
            value |= (next & 0x7fL) << shift;
            if (next >= 0) {
                return value;
            }
        }
        return value | (long) nextByte() << 56;
    }

    /** A number of things that follow, and so no more than the bytes that are left. */
    int nextCount() {
        long count = nextLong();
        if (count < 0 || count > bytes.limit() - position) {
            throw new IllegalArgumentException("a length of " + count + " does not fit in its chunk");
        }
        return (int) count;
    }

    double nextFloat() {
        position += Float.BYTES;
        return bytes.getFloat(position - Float.BYTES);
    }

    double nextDouble() {
        position += Double.BYTES;
        return bytes.getDouble(position - Double.BYTES);
    }

    /** One that is not {@link #POOLED}. */
    @Nullable
    String nextString() {
        byte encoding = nextByte();
        if (encoding == NULL || encoding == EMPTY) {
            return encoding == NULL ? null : "";
        }
        int count = nextCount();
        int start = position;
        skipCharacters(encoding, count);
        if (position - start == count) {
            byte[] copy = new byte[count];
            bytes.get(start, copy);
            return new String(copy, encoding == UTF8 ? UTF_8 : ISO_8859_1);
        }
        char[] characters = new char[count];
        position = start;
        for (int i = 0; i < count; i++) {
            characters[i] = (char) nextLong();
        }
        return new String(characters);
    }

    void skipString() {
        byte encoding = nextByte();
        if (encoding == POOLED) {
            nextLong();
        } else if (encoding != NULL && encoding != EMPTY) {
            skipCharacters(encoding, nextCount());
        }
    }

    private void skipCharacters(byte encoding, int count) {
        if (encoding == UTF8 || encoding == LATIN1) {
            position += count;
            return;
        } else if (encoding != CHARS) {
            throw new IllegalArgumentException("a string has the unknown encoding " + encoding);
        }
        skipNumbers(count);
    }

    /** Stack traces and the characters of strings are numbers, and most of a recording, so they are skipped a word at a time. */
    void skipNumbers(long count) {
        long left = count;
        while (left >= Long.BYTES) {
            // A number ends in a byte without the high bit, unless it has nine bytes.
            long ends = ~bytes.getLong(position) & HIGH_BITS;
            if (ends == HIGH_BITS) {
                // The same as below, but the next word can be loaded without waiting for this one.
                position += Long.BYTES;
                left -= Long.BYTES;
            } else if (ends == 0) {
                nextLong();
                left--;
            } else {
                position += Long.BYTES - Long.numberOfTrailingZeros(ends) / Byte.SIZE;
                left -= Long.bitCount(ends);
            }
        }
        for (; left > 0; left--) {
            nextLong();
        }
    }
}
