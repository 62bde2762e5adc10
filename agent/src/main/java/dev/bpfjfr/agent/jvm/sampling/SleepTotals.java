package dev.bpfjfr.agent.jvm.sampling;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.protocol.catalog.CauseId;
import dev.bpfjfr.protocol.catalog.WaitKind;
import dev.bpfjfr.protocol.catalog.WaitTotal;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Shares a thread's time asleep out among the samples that found it asleep. The kernel adds to a thread's totals only now
 * and then while it is runnable, so the time is settled only by a sample that finds it asleep.
 */
final class SleepTotals {
    /** Less may be no more than the lag of the kernel's totals. */
    private static final long SURELY_ASLEEP_NANOS = 4_000_000;

    private final Consumer<WaitTotal> settled;
    private @Nullable WaitKind lastKind;

    /** How long the sleep of the last such sample is expected to have gone on. */
    private long lastKindsClaim = -1;

    private boolean lastKindRecurs;
    private long nanos;
    private long latestIntervalNanos;

    SleepTotals(Consumer<WaitTotal> settled) {
        this.settled = settled;
    }

    /** The time between two samples. */
    void add(long intervalNanos, long sleepNanos) {
        nanos += sleepNanos;
        latestIntervalNanos = intervalNanos;
        lastKindsClaim = lastKindsClaim < 0 ? Math.max(0, Math.min(intervalNanos / 2, sleepNanos)) : lastKindsClaim;
    }

    /** For a thread that has woken once since the sample before, and has not slept again. */
    void addToLastSleep(long sleepNanos) {
        settled.accept(new WaitTotal(requireNonNull(lastKind), 0, sleepNanos, true));
        lastKindsClaim = 0;
    }

    /**
     * Returns how much of the time goes to this sample's kind.
     *
     * @param sleeps how many have begun since the last sample that found it asleep
     */
    long settle(WaitKind kind, long sleeps) {
        // It is negative if the last sleep was taken to go on while the thread was queued.
        long ofLast = lastKind == null ? 0 : nanos < 0 ? nanos : Math.min(lastKindsClaim, nanos / 2);
        long own = Math.max(0, nanos - ofLast);
        if (lastKind != null) {
            settled.accept(new WaitTotal(lastKind, 0, ofLast, true));
        }
        settled.accept(new WaitTotal(kind, sleeps, own, true));
        // One wait for a monitor can be several sleeps, and what follows it is the work under the lock.
        lastKindRecurs = !kind.cause().equals(CauseId.THREAD)
                && (own > 2 * latestIntervalNanos || (kind.equals(lastKind) && (sleeps > 0 || lastKindRecurs)));
        lastKind = kind;
        lastKindsClaim = -1;
        nanos = 0;
        return own;
    }

    /** Short sleeps fall between samples. Where they recur, those after the last sample are taken for more of the same. */
    @Nullable
    WaitTotal unsettled() {
        if (lastKind != null && lastKindRecurs && nanos > 0) {
            return new WaitTotal(lastKind, 0, nanos, true);
        }
        return nanos >= SURELY_ASLEEP_NANOS ? new WaitTotal(WaitKind.UNSAMPLED, 0, nanos, true) : null;
    }
}
