package dev.bpfjfr.jmc.stalls;

/** A stretch of time, in nanoseconds since the epoch. */
public interface Span {
    long start();

    long end();

    default long nanos() {
        return end() - start();
    }

    /** The time that both cover; negative if they are apart. */
    default long overlap(Span other) {
        return Math.min(end(), other.end()) - Math.max(start(), other.start());
    }

    default boolean overlaps(Span other) {
        return start() < other.end() && other.start() < end();
    }
}
