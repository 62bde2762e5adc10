package dev.bpfjfr.jfr.hotspot.unwind;

import java.nio.ByteBuffer;

/**
 * Some of a stack, by address.
 *
 * @param isTruncated whether the stack goes on beyond them
 */
record StackBytes(long start, ByteBuffer bytes, boolean isTruncated) {
    long end() {
        return start + bytes.limit();
    }

    boolean holds(long address) {
        return Long.compareUnsigned(address - start, bytes.limit() & -Long.BYTES) < 0
                && (address - start) % Long.BYTES == 0;
    }

    long word(long address) throws Refusal {
        Refusal.unless(holds(address), "an address outside the stack");
        return bytes.getLong((int) (address - start));
    }

    /** The word that lies a number of words from an address. */
    long slot(long address, int words) throws Refusal {
        return word(address + (long) words * Long.BYTES);
    }
}
