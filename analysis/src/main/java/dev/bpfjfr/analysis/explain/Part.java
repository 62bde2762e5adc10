package dev.bpfjfr.analysis.explain;

import dev.bpfjfr.analysis.model.Activity;
import dev.bpfjfr.protocol.catalog.CauseId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A node of a breakdown: all the time that went to one activity.
 *
 * @param count how many stalls, waits or pauses it adds up
 * @param awakeNanos how much of it lay between the sleeps that a stall merges; in proportion, if only a part counts
 * @param stack the Java stack of its longest stall that has one
 * @param parts what an awaited thread was doing meanwhile, longest first. They add up to no more than this part
 */
public record Part(
        Activity activity,
        long nanos,
        long count,
        long awakeNanos,
        @Nullable String stack,
        List<Part> parts) {
    public CauseId cause() {
        return activity.cause();
    }
}
