package dev.bpfjfr.analysis.model;

import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.protocol.catalog.StallCause;
import org.jspecify.annotations.Nullable;

/**
 * One stall, even if it was recorded in pieces.
 *
 * @param earlierNanos how long it had lasted before the recording began
 * @param unfinished whether it outlasted the recording
 */
public record Stall(RecordedThread thread, long start, long end, long earlierNanos, boolean unfinished, Details details)
        implements Interval {
    /**
     * What the stall's longest piece says.
     *
     * @param nanos the length of that piece
     * @param awakeShare the share of it, from 0 to 1, that lay between the short sleeps that it merges
     * @param culpritNanos how long the culprit had the CPU during it
     * @param virtualThread the name and {@code #id} of the virtual thread that was mounted
     */
    public record Details(
            Activity.Stalled activity,
            long nanos,
            double awakeShare,
            long culpritNanos,
            @Nullable String javaStack,
            @Nullable String kernelStack,
            @Nullable String virtualThread) {}

    Stall followedBy(Stall rest) {
        return new Stall(
                thread,
                start,
                rest.end,
                earlierNanos,
                rest.unfinished,
                rest.details.nanos > details.nanos ? rest.details : details);
    }

    /** As far as it is known, inside the recording or not. */
    public long fullNanos() {
        return earlierNanos + nanos();
    }

    public Activity.Stalled activity() {
        return details.activity;
    }

    public StallCause cause() {
        return details.activity.type();
    }

    /** Whether it was a wait for work. */
    public boolean idle() {
        return details.activity.idle();
    }

    public @Nullable String subject() {
        return details.activity.subject();
    }

    public @Nullable String javaStack() {
        return details.javaStack;
    }

    public @Nullable String kernelStack() {
        return details.kernelStack;
    }
}
