package dev.bpfjfr.analysis.model;

import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.protocol.catalog.StallCause;
import org.jspecify.annotations.Nullable;

/** The times when the process was stopped. Each thread has a stall for one, and they count once. */
public final class Stops {
    /** @param kind what stopped it */
    public record Stop(long start, long end, @Nullable String kind) implements Interval {}

    private @Nullable Stop last;
    private @Nullable Stop longest;
    private long count;
    private long nanos;

    /** Segments must come in order. */
    public void add(RecordingModel model) {
        for (Stall stall : model.stalls(StallCause.STOPPED)) {
            if (stall.overlaps(model.segment().owned())) {
                add(stall.clippedTo(model.segment().owned()), stall.subject());
            }
        }
    }

    private void add(Interval time, @Nullable String kind) {
        if (last == null || time.start() > last.end) {
            last = new Stop(time.start(), time.start(), kind);
            count++;
        }
        nanos += Math.max(0, time.end() - last.end);
        last = new Stop(last.start, Math.max(last.end, time.end()), last.kind);
        longest = longest == null || last.nanos() > longest.nanos() ? last : longest;
    }

    /** Null if there was none. */
    public @Nullable Stop longest() {
        return longest;
    }

    public long count() {
        return count;
    }

    public long nanos() {
        return nanos;
    }
}
