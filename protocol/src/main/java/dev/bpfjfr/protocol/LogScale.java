package dev.bpfjfr.protocol;

/** Buckets of durations whose width grows with their value. It has one for every duration. */
public final class LogScale {
    /** Longer ones share the last bucket. This is 78 hours. */
    private static final int MAX_BITS = 48;

    private final int stepBits;

    /** @param stepBits a doubling of the duration spans two to the power of this many buckets */
    public LogScale(int stepBits) {
        this.stepBits = stepBits;
    }

    public int size() {
        return bucket(Long.MAX_VALUE) + 1;
    }

    public int bucket(long nanos) {
        long value = Math.max(0, Math.min(nanos, (1L << MAX_BITS) - 1));
        int shift = Math.max(0, Long.SIZE - 1 - Long.numberOfLeadingZeros(value) - stepBits);
        return (shift << stepBits) + (int) (value >> shift);
    }

    public long middle(int bucket) {
        int shift = Math.max(0, (bucket >> stepBits) - 1);
        return ((long) (bucket - (shift << stepBits)) << shift) + ((1L << shift) >> 1);
    }
}
