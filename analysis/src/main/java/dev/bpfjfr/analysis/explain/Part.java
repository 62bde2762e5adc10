package dev.bpfjfr.analysis.explain;

import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.model.Activity;
import dev.bpfjfr.protocol.catalog.CauseId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A node of a breakdown: all the time that went to one activity.
 *
 * @param source the type of the events that show it; null if none does
 * @param count how many waits, pauses or samples it adds up
 * @param awakeNanos how much of it lay between the sleeps of a stall or a system call
 * @param estimatedNanos how much of it is a share of totals over a longer time, or of samples
 * @param awaited the thread that it waited for longest
 * @param parts what the awaited threads were doing meanwhile, or the methods that ran, longest first. They add up to no
 *     more than this part
 */
public record Part(
        Activity activity,
        @Nullable String source,
        long nanos,
        long count,
        long awakeNanos,
        long estimatedNanos,
        @Nullable Location location,
        @Nullable Awaited awaited,
        List<Part> parts) {
    /** A Java stack, and what it is the stack of. */
    public record Location(String stack, Of of) {
        public enum Of {
            /** The longest of the part's waits that has one, or most of its samples. */
            PART,
            /** Most waits of the same kind, at other times too. */
            SIMILAR_WAITS,
            /** The event that is explained. */
            EVENT
        }
    }

    /**
     * @param alone whether it accounts for nearly all of the time
     * @param stack where it was as it ended one of the waits
     */
    public record Awaited(
            RecordedThread thread, boolean alone, @Nullable String stack) {}

    public CauseId cause() {
        return activity.cause();
    }

    public @Nullable String stack() {
        return location == null ? null : location.stack;
    }

    Part with(Activity other) {
        return new Part(other, source, nanos, count, awakeNanos, estimatedNanos, location, awaited, parts);
    }

    /** The same time, under another activity. */
    public Part as(Activity other) {
        return new Part(other, source, nanos, count, awakeNanos, estimatedNanos, location, awaited, List.of(this));
    }

    /** Whether a tenth of it or more is estimated. */
    public boolean isEstimate() {
        return estimatedNanos > 0 && 10 * estimatedNanos >= nanos;
    }
}
