package dev.bpfjfr.collector.stalls;

import dev.bpfjfr.protocol.threads.Phase;
import dev.bpfjfr.protocol.threads.ThreadStates;
import dev.bpfjfr.protocol.threads.ThreadTotals;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Cuts each thread's running totals into periods, which follow each other without a gap or an overlap. */
final class ThreadSummaries {
    /** The record of a thread's end can be lost when the ring is full, so a thread that is no longer seen is dropped. */
    private static final long FORGET_AFTER_NANOS = TimeUnit.SECONDS.toNanos(10);

    /** Where one thread's time went between two instants. What was neither queued nor asleep was on a CPU. */
    record Period(
            int tid, String threadName, long start, long end, long runQueueNanos, long sleepNanos, long idleNanos) {
        long onCpuNanos() {
            return end - start - runQueueNanos - sleepNanos;
        }
    }

    /** The kernel reuses thread ids, and totals start again when the hooks are attached again. */
    private record Key(int tid, long trackedSince) {}

    /** A thread's totals at the end of its last period. */
    private static final class Emitted {
        long time;
        long runQueueNanos;
        long sleepNanos;
        long idleNanos;
        long lastSeen;

        Emitted(Key key) {
            time = key.trackedSince;
        }
    }

    private final Map<Key, Emitted> threads = new HashMap<>();
    private final ThreadTotals totals = new ThreadTotals();
    private final Consumer<Period> periods;

    ThreadSummaries(Consumer<Period> periods) {
        this.periods = periods;
    }

    /** @param sleepersToo whether to end the period of a thread that has slept through all of it */
    void endPeriods(ThreadStates states, long now, boolean sleepersToo) {
        states.forEach(thread -> {
            if (read(thread)) {
                Emitted emitted = threads.computeIfAbsent(new Key(thread.tid(), totals.trackedSince), Emitted::new);
                emitted.lastSeen = now;
                if (sleepersToo || totals.sleepNanos - emitted.sleepNanos < totals.time - emitted.time) {
                    endPeriod(thread, emitted);
                }
            }
        });
        threads.values().removeIf(emitted -> now - emitted.lastSeen > FORGET_AFTER_NANOS);
    }

    /** @param last the state of a thread as it ended */
    void threadEnded(ThreadStates.Reader last) {
        if (read(last)) {
            Key key = new Key(last.tid(), totals.trackedSince);
            endPeriod(last, Objects.requireNonNullElseGet(threads.remove(key), () -> new Emitted(key)));
        }
    }

    private boolean read(ThreadStates.Reader thread) {
        return thread.read(totals) && totals.phase != Phase.UNKNOWN;
    }

    private void endPeriod(ThreadStates.Reader thread, Emitted emitted) {
        long length = totals.time - emitted.time;
        if (length <= 0) {
            return;
        }
        // A hook reads the clock just before it updates the totals, so a total can go back by microseconds.
        long sleep = clamp(totals.sleepNanos - emitted.sleepNanos, length);
        long runQueue = clamp(totals.runQueueNanos - emitted.runQueueNanos, length - sleep);
        long idle = clamp(totals.idleNanos - emitted.idleNanos, sleep);
        Period period = new Period(thread.tid(), thread.name(), emitted.time, totals.time, runQueue, sleep, idle);
        emitted.time = totals.time;
        emitted.runQueueNanos = totals.runQueueNanos;
        emitted.sleepNanos = totals.sleepNanos;
        emitted.idleNanos = totals.idleNanos;
        periods.accept(period);
    }

    private static long clamp(long value, long limit) {
        return Math.max(0, Math.min(value, limit));
    }
}
