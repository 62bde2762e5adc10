package dev.bpfjfr.analysis.interval;

import java.util.Comparator;
import java.util.List;

/** A stretch of time, in nanoseconds since the epoch. */
public interface Interval {
    Comparator<Interval> BY_START = (one, other) -> one.start() != other.start()
            ? Long.compare(one.start(), other.start())
            : Long.compare(one.end(), other.end());

    record Span(long start, long end) implements Interval {
        /** Holds any recording, and leaves room to compute with its ends. */
        public static final Span ALWAYS = new Span(-(1L << 60), 3L << 61);
    }

    static long totalNanos(List<? extends Interval> intervals) {
        long nanos = 0;
        for (Interval interval : intervals) {
            nanos += interval.nanos();
        }
        return nanos;
    }

    long start();

    long end();

    default long nanos() {
        return end() - start();
    }

    /** The time that both cover; negative if they are apart. */
    default long overlap(Interval other) {
        return Math.min(end(), other.end()) - Math.max(start(), other.start());
    }

    /** Empty if they are apart. */
    default Interval clippedTo(Interval other) {
        long start = Math.max(start(), other.start());
        return new Span(start, Math.max(start, Math.min(end(), other.end())));
    }

    default long middle() {
        return start() + nanos() / 2;
    }

    default boolean contains(long instant) {
        return start() <= instant && instant < end();
    }

    /** As {@link #overlaps}, but an instant counts too. */
    default boolean touches(Interval other) {
        return start() <= other.end() && other.start() <= end();
    }

    default boolean overlaps(Interval other) {
        return start() < other.end() && other.start() < end();
    }
}
