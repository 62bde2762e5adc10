package dev.bpfjfr.analysis.model;

import dev.bpfjfr.analysis.interval.Interval;

/**
 * The total of similar stalls that have no events of their own.
 *
 * @param period in which they ended
 */
public record OmittedStalls(Period period, long count, long nanos, Stall.Details details) implements StallTime {
    public record Period(long start, long end) implements Interval {}

    @Override
    public long end() {
        return period.end;
    }
}
