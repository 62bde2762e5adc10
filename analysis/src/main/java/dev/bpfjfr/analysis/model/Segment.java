package dev.bpfjfr.analysis.model;

import dev.bpfjfr.analysis.event.EventSource;
import dev.bpfjfr.analysis.interval.Interval;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * A stretch of a recording whose events fit in the heap together.
 *
 * @param owned what ends in this time is counted here. The segments of a recording own each instant once
 * @param loaded that time, and enough around it to explain what it owns
 */
public record Segment(Interval owned, Interval loaded) {

    /** JFR's usual size of a chunk. Its events take some tens of megabytes as a model. */
    public static final long BYTES = 12 << 20;

    /** Totals and lists of waits come in periods of a second. */
    private static final long MARGIN_NANOS = 1_500_000_000;

    /**
     * In order of time.
     *
     * @param window the time that they own together
     * @param wanted each is loaded whole with the segment that owns it, unless it reaches beyond the neighbouring ones
     */
    public static List<Segment> split(
            List<EventSource.Extent> extents, long bytes, Interval window, List<? extends Interval> wanted) {
        List<Long> cuts = cuts(extents, bytes);
        List<Segment> segments = new ArrayList<>();
        for (int i = 0; i + 1 < cuts.size(); i++) {
            Interval between = new Interval.Span(cuts.get(i), cuts.get(i + 1));
            Interval owned = between.clippedTo(window);
            if (owned.nanos() == 0) {
                continue;
            }
            long start = owned.start();
            long end = owned.end();
            for (Interval each : wanted) {
                if (owns(owned, window, each)) {
                    start = Math.min(start, Math.max(each.start(), cuts.get(Math.max(0, i - 1))));
                    end = Math.max(end, Math.min(each.end(), cuts.get(Math.min(cuts.size() - 1, i + 2))));
                }
            }
            // In a flood, a second holds more than a segment does.
            long margin = extents.isEmpty()
                    ? MARGIN_NANOS
                    : Math.min(MARGIN_NANOS, between.clippedTo(hull(extents)).nanos() / 10);
            segments.add(new Segment(owned, new Interval.Span(start - margin, end + margin)));
        }
        return segments;
    }

    private static Interval hull(List<EventSource.Extent> extents) {
        return new Interval.Span(
                extents.get(0).start(), extents.get(extents.size() - 1).end());
    }

    /** Instants with equally many bytes between them. Inside a chunk, the bytes are taken to be spread evenly. */
    private static List<Long> cuts(List<EventSource.Extent> extents, long bytes) {
        double total =
                (double) extents.stream().mapToLong(EventSource.Extent::bytes).sum();
        long count = (long) Math.ceil(total / bytes);
        NavigableSet<Long> cuts = new TreeSet<>(List.of(Interval.Span.ALWAYS.start(), Interval.Span.ALWAYS.end()));
        long before = 0;
        int next = 1;
        for (EventSource.Extent extent : extents) {
            for (; next < count && next * total / count < before + extent.bytes(); next++) {
                cuts.add(extent.start() + (long) (extent.nanos() * (next * total / count - before) / extent.bytes()));
            }
            before += extent.bytes();
        }
        return List.copyOf(cuts);
    }

    /** What outlasts the window ends with it. */
    static boolean owns(Interval owned, Interval window, Interval interval) {
        return interval.start() < window.end() && owned.contains(Math.min(interval.end(), window.end() - 1));
    }
}
