package dev.bpfjfr.analysis.interval;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Finds the intervals that overlap another, without looking at them all. */
public final class IntervalIndex<T extends Interval> {
    private final List<T> intervals;

    /** For each interval, the latest end among it and those that start before it. */
    private final long[] reach;

    /** Long intervals have an index of their own, since one of them would make every search start from it. */
    private final @Nullable IntervalIndex<T> longer;

    public IntervalIndex(List<T> unsorted) {
        this(unsorted, (double) TimeUnit.SECONDS.toNanos(1));
    }

    private IntervalIndex(List<T> unsorted, double longest) {
        List<T> tooLong =
                unsorted.stream().filter(interval -> interval.nanos() > longest).toList();
        longer = tooLong.isEmpty() ? null : new IntervalIndex<>(tooLong, 16 * longest);
        intervals = new ArrayList<>(unsorted);
        intervals.removeIf(interval -> interval.nanos() > longest);
        intervals.sort(Comparator.comparingLong(Interval::start));
        reach = intervals.stream().mapToLong(Interval::end).toArray();
        for (int i = 1; i < reach.length; i++) {
            reach[i] = Math.max(reach[i], reach[i - 1]);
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
            found.sort(Comparator.comparingLong(Interval::start));
        }
        return found;
    }
}
