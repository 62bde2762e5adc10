package dev.bpfjfr.jfr.hotspot.unwind;

import java.nio.ByteBuffer;

/** Reads HotSpot's UNSIGNED5 numbers, in which it keeps line numbers and inlining. */
final class CompressedStream {
    private static final int FIRST_CONTINUED = 192;
    private static final int MAX_BYTES = 5;
    private static final int SHIFT = 6;

    private final ByteBuffer bytes;
    private final int excluded;

    /** Reads from the buffer's position on. */
    CompressedStream(ByteBuffer bytes, boolean excludesZero) {
        this.bytes = bytes;
        excluded = excludesZero ? 1 : 0;
    }

    int nextByte() throws Refusal {
        Refusal.unless(bytes.hasRemaining(), "a table without an end");
        return Byte.toUnsignedInt(bytes.get());
    }

    int nextUnsigned() throws Refusal {
        int sum = 0;
        int next = FIRST_CONTINUED;
        for (int i = 0; i < MAX_BYTES && next >= FIRST_CONTINUED; i++) {
            next = nextByte();
            sum += (next - excluded) << (SHIFT * i);
        }
        return sum;
    }

    int nextSigned() throws Refusal {
        int value = nextUnsigned();
        return (value >>> 1) ^ -(value & 1);
    }
}
