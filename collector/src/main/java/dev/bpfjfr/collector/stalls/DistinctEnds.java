package dev.bpfjfr.collector.stalls;

/**
 * Moves the times of overlapping events of one type apart. JMC 9.1 drops or doubles them if one ends just as another starts or
 * ends, and it may round times to 256 ns.
 */
final class DistinctEnds {
    private static final long STEP_NANOS = 1024;

    /** The steps that were given out lately. */
    private final long[] taken = new long[8192];

    /** Halfway between two ends. */
    long start(long nanos) {
        return nanos / STEP_NANOS * STEP_NANOS + STEP_NANOS / 2;
    }

    /** The first free step after that time. */
    long end(long nanos) {
        long step = nanos / STEP_NANOS + 1;
        while (taken[(int) (step % taken.length)] == step) {
            step++;
        }
        taken[(int) (step % taken.length)] = step;
        return step * STEP_NANOS;
    }
}
