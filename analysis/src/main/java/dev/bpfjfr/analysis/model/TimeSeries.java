package dev.bpfjfr.analysis.model;

import java.util.Arrays;
import java.util.Comparator;
import java.util.Objects;
import java.util.stream.IntStream;

/** Values over time. There can be one for each request, so of very many only an even selection is kept. */
public final class TimeSeries {
    private static final int MOST_POINTS = 1 << 16;

    private long[] times = new long[0];
    private double[] values = new double[0];
    private int size;
    private long offered;
    private long stride = 1;

    void add(long time, double value) {
        if (offered++ % stride != 0) {
            return;
        } else if (size == MOST_POINTS) {
            size /= 2;
            stride *= 2;
            for (int i = 0; i < size; i++) {
                times[i] = times[2 * i];
                values[i] = values[2 * i];
            }
        }
        if (size == times.length) {
            times = Arrays.copyOf(times, size + size / 2 + 16);
            values = Arrays.copyOf(values, times.length);
        }
        times[size] = time;
        values[size++] = value;
    }

    /** A copy in order of time. */
    public TimeSeries sorted() {
        TimeSeries sorted = new TimeSeries();
        IntStream.range(0, size)
                .boxed()
                .sorted(Comparator.comparingLong(i -> times[i]))
                .forEach(i -> sorted.add(times[i], values[i]));
        return sorted;
    }

    /** In a sorted series, where a time is or would be. */
    public int indexOf(long time) {
        int index = Arrays.binarySearch(times, 0, size, time);
        return index < 0 ? -index - 1 : index;
    }

    public double value(int index) {
        return values[Objects.checkIndex(index, size)];
    }
}
