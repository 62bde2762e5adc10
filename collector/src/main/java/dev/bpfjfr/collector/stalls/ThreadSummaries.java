package dev.bpfjfr.collector.stalls;

import dev.bpfjfr.protocol.threads.Phase;
import dev.bpfjfr.protocol.threads.ThreadStates;
import dev.bpfjfr.protocol.threads.ThreadTotals;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.LongPredicate;

/** Cuts each thread's running totals into periods, which follow each other without a gap or an overlap. */
final class ThreadSummaries {
    /** A chunk's end makes two passes in a row. */
    private static final int PASSES_TO_REMEMBER = 3;

    /** Where one thread's time went between two instants. What was neither queued nor asleep was on a CPU. */
    record Period(
            int tid, String threadName, long start, long end, long runQueueNanos, long sleepNanos, long idleNanos) {
        long onCpuNanos() {
            return end - start - runQueueNanos - sleepNanos;
        }
    }

    /** The kernel reuses thread ids, and totals start again when the hooks are attached again. */
    private record Key(int tid, long trackedSince) {}

    /** What a thread's periods add up to. */
    private static final class Emitted {
        long time;
        long runQueueNanos;
        long sleepNanos;
        long idleNanos;
        long lastPass;

        Emitted(Key key) {
            time = key.trackedSince;
        }
    }

    private record Due(ThreadStates.Reader thread, Emitted emitted) {}

    private final Map<Key, Emitted> threads = new HashMap<>();
    private final ThreadTotals totals = new ThreadTotals();
    private final Consumer<Period> periods;
    private long pass;
    private final List<Due> due = new ArrayList<>();

    ThreadSummaries(Consumer<Period> periods) {
        this.periods = periods;
    }

    /**
     * Ends the periods of threads that did more than sleep, while {@code allows} accepts their number so far. Those with the oldest periods go first. A period
     * ends where the thread was last seen, since a phase off the CPU may have ended unseen.
     */
    void endPeriodsOfBusyThreads(ThreadStates states, IntPredicate allows) {
        forEach(states, (thread, emitted) -> {
            rewindToLastSeen();
            if (totals.sleepNanos - emitted.sleepNanos < totals.time - emitted.time) {
                due.add(new Due(thread, emitted));
            }
        });
        due.sort(Comparator.comparingLong(each -> each.emitted.time));
        for (int i = 0; i < due.size() && allows.test(i); i++) {
            Due each = due.get(i);
            if (each.thread.read(totals) && totals.phase != Phase.UNKNOWN) {
                rewindToLastSeen();
                endPeriod(each.thread, emittedOf(each.thread));
            }
        }
        due.clear();
    }

    private void rewindToLastSeen() {
        if (totals.phase != Phase.RUNNING) {
            totals.rewindTo(totals.phaseStart);
        }
    }

    /** Ends every period now, unless the thread's phase is known to be out of date. */
    void endAllPeriods(ThreadStates states) {
        forEach(states, (thread, emitted) -> {
            if (totals.phaseIsStale) {
                totals.rewindTo(totals.phaseStart);
            }
            endPeriod(thread, emitted);
        });
    }

    /** The record of a thread's end is read between the pass that misses the thread and the next, unless it is lost. */
    private void forEach(ThreadStates states, BiConsumer<ThreadStates.Reader, Emitted> action) {
        pass++;
        states.forEach(thread -> {
            if (thread.read(totals)) {
                Emitted emitted = emittedOf(thread);
                if (totals.phase != Phase.UNKNOWN) {
                    action.accept(thread, emitted);
                }
            }
        });
        threads.values().removeIf(emitted -> pass - emitted.lastPass > PASSES_TO_REMEMBER);
    }

    private Emitted emittedOf(ThreadStates.Reader thread) {
        Emitted emitted = threads.computeIfAbsent(new Key(thread.tid(), totals.trackedSince), Emitted::new);
        emitted.lastPass = pass;
        return emitted;
    }

    /** Ends one thread's period at the time of its totals. */
    void endPeriod(ThreadStates.Reader thread) {
        if (thread.read(totals) && totals.phase != Phase.UNKNOWN) {
            endPeriod(thread, emittedOf(thread));
        }
    }

    /**
     * @param last the state of a thread as it ended
     * @param isWanted is given the length of the thread's life, and says whether to make its last period
     */
    void threadEnded(ThreadStates.Reader last, LongPredicate isWanted) {
        if (last.read(totals) && totals.phase != Phase.UNKNOWN) {
            Key key = new Key(last.tid(), totals.trackedSince);
            Emitted emitted = Objects.requireNonNullElseGet(threads.remove(key), () -> new Emitted(key));
            if (isWanted.test(totals.time - totals.trackedSince)) {
                endPeriod(last, emitted);
            }
        }
    }

    private void endPeriod(ThreadStates.Reader thread, Emitted emitted) {
        long length = totals.time - emitted.time;
        if (length <= 0) {
            return;
        }
        // The kernel's own figures correct a total afterwards. What does not fit in this period goes into the next.
        long sleep = clamp(totals.sleepNanos - emitted.sleepNanos, length);
        long runQueue = clamp(totals.runQueueNanos + totals.stolenNanos - emitted.runQueueNanos, length - sleep);
        long idle = clamp(totals.idleNanos - emitted.idleNanos, sleep);
        Period period = new Period(thread.tid(), thread.name(), emitted.time, totals.time, runQueue, sleep, idle);
        emitted.time = totals.time;
        emitted.runQueueNanos += runQueue;
        emitted.sleepNanos += sleep;
        emitted.idleNanos += idle;
        periods.accept(period);
    }

    private static long clamp(long value, long limit) {
        return Math.max(0, Math.min(value, limit));
    }
}
