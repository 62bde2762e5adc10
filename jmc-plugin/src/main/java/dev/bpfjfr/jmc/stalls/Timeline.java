package dev.bpfjfr.jmc.stalls;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/** Finds the spans that overlap another, without looking at them all. */
final class Timeline<T extends Span> {
    private final List<T> spans;

    /** For each span, the latest end among it and those that start before it. */
    private final long[] reach;

    Timeline(List<T> unsorted) {
        spans = new ArrayList<>(unsorted);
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
        return found;
    }
}
