package dev.bpfjfr.analysis.interval;

import java.util.Comparator;

/** A stretch of time, in nanoseconds since the epoch. */
public interface Interval {
    Comparator<Interval> BY_START = Comparator.comparingLong(Interval::start).thenComparingLong(Interval::end);

    long start();

    long end();

    default long nanos() {
        return end() - start();
    }

    /** The time that both cover; negative if they are apart. */
    default long overlap(Interval other) {
        return Math.min(end(), other.end()) - Math.max(start(), other.start());
    }

    default boolean overlaps(Interval other) {
        return start() < other.end() && other.start() < end();
    }
}
