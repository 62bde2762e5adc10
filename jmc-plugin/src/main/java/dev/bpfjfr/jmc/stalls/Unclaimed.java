package dev.bpfjfr.jmc.stalls;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Shares out a span among those that overlap it, first come first served, so that no time is counted twice. */
public final class Unclaimed {
    /** From the start of each gap to its end. */
    private final NavigableMap<Long, Long> gaps = new TreeMap<>();

    private long nanos;

    public Unclaimed(Span whole) {
        gaps.put(whole.start(), whole.end());
        nanos = whole.nanos();
    }

    /** Takes what is left of the whole within this span, and returns its length. */
    public long claim(Span span) {
        long taken = 0;
        Map.Entry<Long, Long> gap = span.nanos() > 0 ? gaps.lowerEntry(span.end()) : null;
        while (gap != null && gap.getValue() > span.start()) {
            long from = gap.getKey();
            long to = gap.getValue();
            gaps.remove(from);
            if (from < span.start()) {
                gaps.put(from, span.start());
            }
            if (to > span.end()) {
                gaps.put(span.end(), to);
            }
            taken += Math.min(to, span.end()) - Math.max(from, span.start());
            gap = gaps.lowerEntry(from);
        }
        nanos -= taken;
        return taken;
    }

    /** What nothing has claimed. */
    public long nanos() {
        return nanos;
    }
}
