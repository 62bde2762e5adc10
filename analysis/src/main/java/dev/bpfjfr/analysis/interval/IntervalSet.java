package dev.bpfjfr.analysis.interval;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** What is left of an interval as others are removed from it. No instant can be removed twice. */
public final class IntervalSet {
    /** From the start of each remaining piece to its end. */
    private final NavigableMap<Long, Long> pieces = new TreeMap<>();

    private long nanos;

    public IntervalSet(Interval whole) {
        pieces.put(whole.start(), whole.end());
        nanos = whole.nanos();
    }

    /** Returns how much of the set lay within the interval. */
    public long remove(Interval interval) {
        long removed = 0;
        Map.Entry<Long, Long> piece = interval.nanos() > 0 ? pieces.lowerEntry(interval.end()) : null;
        while (piece != null && piece.getValue() > interval.start()) {
            long from = piece.getKey();
            long to = piece.getValue();
            pieces.remove(from);
            if (from < interval.start()) {
                pieces.put(from, interval.start());
            }
            if (to > interval.end()) {
                pieces.put(interval.end(), to);
            }
            removed += Math.min(to, interval.end()) - Math.max(from, interval.start());
            piece = pieces.lowerEntry(from);
        }
        nanos -= removed;
        return removed;
    }

    /** The total length of what is left. */
    public long nanos() {
        return nanos;
    }
}
