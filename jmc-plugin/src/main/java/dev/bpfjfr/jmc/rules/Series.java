package dev.bpfjfr.jmc.rules;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.DoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Measurements over time, of something that is worse when it is higher. */
final class Series {
    record Point(long time, double value) {}

    /** The medians on both sides of a moment. */
    record Step(Series series, double before, double after) {
        double factor() {
            return after / before;
        }

        @Override
        public String toString() {
            return series.name + " went from " + series.format.apply(before) + " to " + series.format.apply(after);
        }
    }

    /** Enough for quartiles, and it keeps the work for each moment constant. */
    private static final int MOST_POINTS = 200;

    private final String name;
    private final DoubleFunction<String> format;
    private final int fewestPoints;
    private final long[] times;
    private final double[] values;

    Series(String name, DoubleFunction<String> format, int fewestPoints, List<Point> points) {
        this.name = name;
        this.format = format;
        this.fewestPoints = fewestPoints;
        List<Point> sorted = new ArrayList<>(points);
        sorted.sort(Comparator.comparingLong(Point::time));
        times = sorted.stream().mapToLong(Point::time).toArray();
        values = sorted.stream().mapToDouble(Point::value).toArray();
    }

    boolean canCompare(long from, long at, long to) {
        return indexOf(at) - indexOf(from) >= fewestPoints && indexOf(to) - indexOf(at) >= fewestPoints;
    }

    /** A clear rise: three quarters of the values after the moment exceed three quarters of those before it. */
    @Nullable
    Step rise(long from, long at, long to) {
        if (!canCompare(from, at, to)) {
            return null;
        }
        double[] before = sortedSample(indexOf(from), indexOf(at));
        double[] after = sortedSample(indexOf(at), indexOf(to));
        boolean clear = after[after.length / 4] > before[before.length * 3 / 4] && before[before.length / 2] > 0;
        return clear ? new Step(this, before[before.length / 2], after[after.length / 2]) : null;
    }

    private double[] sortedSample(int from, int to) {
        int count = Math.min(MOST_POINTS, to - from);
        return IntStream.range(0, count)
                .mapToDouble(i -> values[from + (int) ((long) i * (to - from) / count)])
                .sorted()
                .toArray();
    }

    private int indexOf(long time) {
        int index = Arrays.binarySearch(times, time);
        return index < 0 ? -index - 1 : index;
    }
}
