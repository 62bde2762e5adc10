package dev.bpfjfr.analysis.interval;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Finds the intervals that overlap another, without looking at them all. */
public final class IntervalIndex<T extends Interval> {
    private static final Comparator<Interval> EARLIEST_FIRST = (one, other) -> Long.compare(one.start(), other.start());

    private final List<T> intervals;

    /** For each interval, the latest end among it and those that start before it. */
    private final long[] reach;

    /** Long intervals have an index of their own, since one of them would make every search start from it. */
    private final @Nullable IntervalIndex<T> longer;

    public IntervalIndex(List<T> unsorted) {
        this(unsorted, (double) TimeUnit.SECONDS.toNanos(1));
    }

    private IntervalIndex(List<T> unsorted, double longest) {
        List<T> tooLong = new ArrayList<>();
        intervals = new ArrayList<>(unsorted.size());
        for (T interval : unsorted) {
            (interval.nanos() > longest ? tooLong : intervals).add(interval);
        }
        longer = tooLong.isEmpty() ? null : new IntervalIndex<>(tooLong, 16 * longest);
        intervals.sort(EARLIEST_FIRST);
        reach = new long[intervals.size()];
        for (int i = 0; i < reach.length; i++) {
            reach[i] = Math.max(intervals.get(i).end(), i == 0 ? Long.MIN_VALUE : reach[i - 1]);
        }
    }

    /** In order of their start. */
    public List<T> during(Interval interval) {
        List<T> found = new ArrayList<>();
        int near = Arrays.binarySearch(reach, interval.start());
        for (int i = near < 0 ? -near - 1 : near;
                i < intervals.size() && intervals.get(i).start() < interval.end();
                i++) {
            if (intervals.get(i).overlaps(interval)) {
                found.add(intervals.get(i));
            }
        }
        if (longer != null && found.addAll(longer.during(interval))) {
            found.sort(EARLIEST_FIRST);
        }
        return found;
    }
}
