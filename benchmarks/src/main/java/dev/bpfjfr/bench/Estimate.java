package dev.bpfjfr.bench;

import java.util.Locale;
import java.util.stream.DoubleStream;

/** A median, and an interval that holds the true one with 95% confidence, whatever the distribution. */
record Estimate(double median, double low, double high) {
    static Estimate of(DoubleStream values) {
        double[] sorted = values.sorted().toArray();
        int count = sorted.length;
        // The number of values below the median is binomial. With fewer than six, the range has less confidence.
        int outside = Math.max(0, (int) Math.floor((count - 1.96 * Math.sqrt(count) - 1) / 2));
        return new Estimate(
                (sorted[(count - 1) / 2] + sorted[count / 2]) / 2, sorted[outside], sorted[count - 1 - outside]);
    }

    Estimate plus(Estimate more) {
        return new Estimate(median + more.median, low + more.low, high + more.high);
    }

    Estimate dividedBy(double divisor) {
        return new Estimate(median / divisor, low / divisor, high / divisor);
    }

    static String text(double value) {
        return String.format(
                Locale.ROOT, Math.abs(value) >= 100 ? "%.0f" : Math.abs(value) >= 10 ? "%.1f" : "%.3f", value);
    }

    void judge(String what, double limit) {
        judge(what, new Estimate(limit, limit, limit));
    }

    /** Says whether the whole interval is on one side of the limit's. */
    void judge(String what, Estimate limit) {
        String verdict = high <= limit.low ? "holds  " : low > limit.high ? "MISSES " : "unclear";
        System.out.printf("  %s %s: %s, at most %s%n", verdict, what, this, limit);
    }

    @Override
    public String toString() {
        return low == high ? text(median) : "%s (%s to %s)".formatted(text(median), text(low), text(high));
    }
}
