package dev.bpfjfr.analysis.model;

import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.interval.Interval;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One stall, even if it was recorded in pieces.
 *
 * @param earlierNanos how long it had lasted before the recording began
 * @param unfinished whether it outlasted the recording
 */
public record Stall(RecordedThread thread, long start, long end, long earlierNanos, boolean unfinished, Details details)
        implements Interval, StallTime {
    /**
     * What the stall's longest piece says.
     *
     * @param nanos the length of that piece
     * @param awakeShare the share of it, from 0 to 1, that lay between the short sleeps that it merges
     * @param culpritNanos how long the culprit had the CPU during it, or during all the pieces that name it
     * @param cpuIdleNanos how long the CPU that it waited for ran no task
     * @param virtualThread the name and {@code #id} of the virtual thread that was mounted
     * @param estimated whether its times come from samples
     */
    public record Details(
            Activity.Stalled activity,
            long nanos,
            double awakeShare,
            long culpritNanos,
            long cpuIdleNanos,
            @Nullable String javaStack,
            @Nullable String kernelStack,
            @Nullable String virtualThread,
            boolean estimated) {
        public static Details ofTotal(Activity.Stalled activity, long nanos, boolean estimated) {
            return new Details(activity, nanos, 0, 0, 0, null, null, null, estimated);
        }

        private Details with(Details shorter) {
            boolean sameCulprit = Objects.equals(activity.subject(), shorter.activity.subject());
            return new Details(
                    activity,
                    nanos,
                    awakeShare,
                    culpritNanos + (sameCulprit ? shorter.culpritNanos : 0),
                    cpuIdleNanos + shorter.cpuIdleNanos,
                    javaStack,
                    kernelStack,
                    virtualThread,
                    estimated);
        }
    }

    Stall followedBy(Stall rest) {
        return new Stall(
                thread,
                start,
                rest.end,
                earlierNanos,
                rest.unfinished,
                rest.details.nanos > details.nanos ? rest.details.with(details) : details.with(rest.details));
    }

    /** The part of it in that time. What came before counts as earlier. */
    public Stall within(Interval time) {
        Interval part = clippedTo(time);
        return part.nanos() == nanos()
                ? this
                : new Stall(
                        thread,
                        part.start(),
                        part.end(),
                        earlierNanos + part.start() - start,
                        unfinished || part.end() < end,
                        details);
    }

    /** From its very start, which may lie before the recording. */
    public Interval whole() {
        return new Interval.Span(start - earlierNanos, end);
    }

    /** As far as it is known, inside the recording or not. */
    public long fullNanos() {
        return earlierNanos + nanos();
    }

    @Override
    public long nanos() {
        return end - start;
    }

    @Override
    public long count() {
        return 1;
    }
}
