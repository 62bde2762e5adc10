package dev.bpfjfr.protocol.threads;

import dev.bpfjfr.protocol.catalog.WaitKind;
import dev.bpfjfr.protocol.catalog.WaitTotal;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the samples of one stretch of a thread's work show so far. Each sample makes a new one.
 *
 * @param first the thread's totals as sampling began
 * @param latest likewise, at the latest sample
 * @param sleeps the time asleep between the two, as far as a sample tells what it was for
 * @param unsettled the time asleep since the last sample that found it asleep
 * @param current what the latest sample found it asleep in
 */
public record WaitSamples(
        Totals first,
        Totals latest,
        List<WaitTotal> sleeps,
        @Nullable WaitTotal unsettled,
        @Nullable WaitKind current) {
    /** Like {@link ThreadTotals}, but {@code time} is on the clock of {@link System#nanoTime()}. */
    public record Totals(long time, long runQueueNanos, long sleepNanos, long turns) {}

    public boolean continues(@Nullable WaitSamples earlier) {
        return earlier != null && earlier.first.time == first.time;
    }

    /** The sleeps that the samples have added since then. */
    public List<WaitTotal> since(@Nullable WaitSamples earlier) {
        if (earlier != null && continues(earlier) && earlier.latest.time == latest.time) {
            return new ArrayList<>();
        }
        List<WaitTotal> added = new ArrayList<>(sleeps);
        if (earlier != null && continues(earlier)) {
            earlier.sleeps.forEach(total -> total.scaled(-1).addTo(added));
        }
        added.removeIf(total -> total.nanos() <= 0);
        return added;
    }
}
