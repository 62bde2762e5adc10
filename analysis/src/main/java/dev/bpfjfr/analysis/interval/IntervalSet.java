package dev.bpfjfr.analysis.interval;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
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
        long before = nanos;
        take(interval);
        return before - nanos;
    }

    /** Removes the interval, and returns the pieces of the set that lay within it. */
    public List<Interval> take(Interval interval) {
        List<Interval> taken = within(interval);
        for (Interval part : taken) {
            Map.Entry<Long, Long> piece = requireNonNull(pieces.floorEntry(part.start()));
            pieces.remove(piece.getKey());
            if (piece.getKey() < part.start()) {
                pieces.put(piece.getKey(), part.start());
            }
            if (piece.getValue() > part.end()) {
                pieces.put(part.end(), piece.getValue());
            }
            nanos -= part.nanos();
        }
        return taken;
    }

    /** The pieces of the set that lie within the interval, latest first. */
    public List<Interval> within(Interval interval) {
        List<Interval> found = new ArrayList<>();
        Map.Entry<Long, Long> piece = interval.nanos() > 0 ? pieces.lowerEntry(interval.end()) : null;
        while (piece != null && piece.getValue() > interval.start()) {
            found.add(new Interval.Span(piece.getKey(), piece.getValue()).clippedTo(interval));
            piece = pieces.lowerEntry(piece.getKey());
        }
        return found;
    }

    public long nanosWithin(Interval interval) {
        return Interval.totalNanos(within(interval));
    }

    public boolean contains(long instant) {
        Map.Entry<Long, Long> piece = pieces.floorEntry(instant);
        return piece != null && instant < piece.getValue();
    }

    /** The total length of what is left. */
    public long nanos() {
        return nanos;
    }
}
