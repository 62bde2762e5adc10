package dev.bpfjfr.analysis.explain;

import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.analysis.model.Activity;
import dev.bpfjfr.analysis.model.RecordingModel;
import dev.bpfjfr.analysis.model.Stall;
import dev.bpfjfr.analysis.model.ThreadIntervals;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A stretch of one thread's time.
 *
 * @param activity null for the whole time in which the thread was followed, which its other steps lie in
 */
public record Step(
        RecordedThread thread,
        long start,
        long end,
        @Nullable Activity activity,
        @Nullable String javaStack,
        @Nullable String kernelStack)
        implements Interval {
    static void addAll(RecordingModel model, RecordedThread thread, Placement.Piece piece, Consumer<Step> steps) {
        for (Interval time : piece.times()) {
            // A listed wait has no stack, but may lie in an event that has.
            Stall stall = around(model.stalls(thread, time), time);
            ThreadIntervals.Wait wait = stall != null && stall.javaStack() != null
                    ? null
                    : around(model.threads().waits(thread, time), time);
            String javaStack = wait != null ? wait.stack() : stall == null ? null : stall.javaStack();
            steps.accept(new Step(
                    thread,
                    time.start(),
                    time.end(),
                    piece.activity(),
                    javaStack,
                    stall != null
                                    && stall.activity()
                                            .cause()
                                            .equals(piece.activity().cause())
                            ? stall.kernelStack()
                            : null));
        }
    }

    private static <T extends Interval> @Nullable T around(List<T> events, Interval time) {
        for (T event : events) {
            if (event.contains(time.middle())) {
                return event;
            }
        }
        return null;
    }
}
