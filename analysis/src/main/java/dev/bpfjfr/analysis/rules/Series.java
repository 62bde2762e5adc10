package dev.bpfjfr.analysis.rules;

import dev.bpfjfr.analysis.model.TimeSeries;
import dev.bpfjfr.analysis.text.Phrase;
import dev.bpfjfr.analysis.text.Template;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Measurements over time, of something that is worse when it is higher. */
final class Series {

    /** The medians on both sides of a moment. */
    record Step(Series series, double before, double after) {
        double factor() {
            return after / before;
        }

        /** The sentence for a program that was loaded at the moment. */
        Phrase following(Phrase program, long time) {
            return series.sentence.of(program, time, before, after, series.name);
        }
    }

    /** Enough for quartiles, and it keeps the work for each moment constant. */
    private static final int MOST_POINTS = 200;

    private final String name;
    private final Template sentence;
    private final int fewestPoints;
    private final TimeSeries points;

    Series(String name, Template sentence, int fewestPoints, TimeSeries points) {
        this.name = name;
        this.sentence = sentence;
        this.fewestPoints = fewestPoints;
        this.points = points.sorted();
    }

    boolean canCompare(long from, long at, long to) {
        return points.indexOf(at) - points.indexOf(from) >= fewestPoints
                && points.indexOf(to) - points.indexOf(at) >= fewestPoints;
    }

    /** A clear rise: three quarters of the values after the moment exceed three quarters of those before it. */
    @Nullable
    Step rise(long from, long at, long to) {
        if (!canCompare(from, at, to)) {
            return null;
        }
        double[] before = sortedSample(points.indexOf(from), points.indexOf(at));
        double[] after = sortedSample(points.indexOf(at), points.indexOf(to));
        boolean clear = after[after.length / 4] > before[before.length * 3 / 4] && before[before.length / 2] > 0;
        return clear ? new Step(this, before[before.length / 2], after[after.length / 2]) : null;
    }

    private double[] sortedSample(int from, int to) {
        int count = Math.min(MOST_POINTS, to - from);
        return IntStream.range(0, count)
                .mapToDouble(i -> points.value(from + (int) ((long) i * (to - from) / count)))
                .sorted()
                .toArray();
    }
}
