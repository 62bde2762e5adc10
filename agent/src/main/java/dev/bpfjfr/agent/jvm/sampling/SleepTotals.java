package dev.bpfjfr.agent.jvm.sampling;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import dev.bpfjfr.protocol.catalog.WaitKind;
import dev.bpfjfr.protocol.catalog.WaitTotal;

/**
 * Shares a thread's time asleep out among the samples that found it asleep. The kernel adds to a thread's totals only now
 * and then while it is runnable, so the time is settled only by a sample that finds it asleep.
 */
final class SleepTotals {
    private final Consumer<WaitTotal> settled;
    private @Nullable WaitKind lastKind;

    /** How long the sleep of the last such sample is expected to have gone on. */
    private long lastKindsClaim = -1;

    private long nanos;
    private long sleeps;
    private long unobservedNanos;

    SleepTotals(Consumer<WaitTotal> settled) {
        this.settled = settled;
    }

    /**
     * The time between two samples.
     *
     * @param pausedNanos how much of that the sampler was stopped, as in a GC pause. No sample can speak for it
     */
    void add(long intervalNanos, long sleepNanos, long moreSleeps, long pausedNanos) {
        nanos += sleepNanos;
        sleeps += moreSleeps;
        unobservedNanos += pausedNanos;
        lastKindsClaim = lastKindsClaim < 0 ? (intervalNanos - pausedNanos) / 2 : lastKindsClaim;
    }

    /** Returns how much of the time goes to this sample's kind. */
    long settle(WaitKind kind) {
        long observed = nanos < 0 ? nanos : Math.max(0, nanos - unobservedNanos);
        // It is negative if the last sleep was taken to go on while the thread was queued.
        long ofLast = lastKind == null ? 0 : observed < 0 ? observed : Math.min(lastKindsClaim, observed / 2);
        long own = Math.max(0, observed - ofLast);
        if (lastKind != null) {
            settled.accept(new WaitTotal(lastKind, 0, ofLast, true));
        }
        settled.accept(new WaitTotal(kind, sleeps, own, true));
        lastKind = kind;
        lastKindsClaim = -1;
        nanos = 0;
        sleeps = 0;
        unobservedNanos = 0;
        return own;
    }
}
