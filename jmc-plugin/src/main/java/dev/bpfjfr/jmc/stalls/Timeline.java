package dev.bpfjfr.jmc.stalls;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Finds the spans that overlap another, without looking at them all. */
final class Timeline<T extends Span> {
    private final List<T> spans;

    /** For each span, the latest end among it and those that start before it. */
    private final long[] reach;

    /** One very long span would otherwise make every search start from it. */
    private final @Nullable Timeline<T> longer;

    Timeline(List<T> unsorted) {
        this(unsorted, (double) TimeUnit.SECONDS.toNanos(1));
    }

    private Timeline(List<T> unsorted, double longest) {
        List<T> tooLong =
                unsorted.stream().filter(span -> span.nanos() > longest).toList();
        longer = tooLong.isEmpty() ? null : new Timeline<>(tooLong, 16 * longest);
        spans = new ArrayList<>(unsorted);
        spans.removeIf(span -> span.nanos() > longest);
        spans.sort(Comparator.comparingLong(Span::start));
        reach = spans.stream().mapToLong(Span::end).toArray();
        for (int i = 1; i < reach.length; i++) {
            reach[i] = Math.max(reach[i], reach[i - 1]);
        }
    }

    /** In order of their start. */
    List<T> during(Span span) {
        List<T> found = new ArrayList<>();
        int near = Arrays.binarySearch(reach, span.start());
        for (int i = near < 0 ? -near - 1 : near;
                i < spans.size() && spans.get(i).start() < span.end();
                i++) {
            if (spans.get(i).overlaps(span)) {
                found.add(spans.get(i));
            }
        }
        if (longer != null && found.addAll(longer.during(span))) {
            found.sort(Comparator.comparingLong(Span::start));
        }
        return found;
    }
}
