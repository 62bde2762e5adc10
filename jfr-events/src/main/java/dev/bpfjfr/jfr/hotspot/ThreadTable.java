package dev.bpfjfr.jfr.hotspot;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.IntToLongFunction;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Maps an OS thread id and a time to a JFR thread id. The time matters because OS ids are reused: for example, the OS
 * thread of {@code main} goes on as {@code DestroyJavaVM}. One thread at a time may use it.
 */
final class ThreadTable {
    private static final int SLOTS = 1 << 14;
    private static final int MAX_ENDED = 1 << 15;
    private static final int MAX_ENDED_PER_TID = 64;

    /** How long the lookup of a running thread is cached. Some, such as compiler threads, exit without notice. */
    private static final long CACHE_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** How long after {@code Thread.exit()} a thread may still cause events, while the C library frees its stack. */
    private static final long EXIT_GRACE_NANOS = TimeUnit.SECONDS.toNanos(1);

    /**
     * The thread at each time in {@code (after, until]}.
     *
     * @param predecessorExit when the Java thread that had the id before this one ended
     */
    private record Answer(int tid, long jfrId, long predecessorExit, long after, long until) {}

    private final IntToLongFunction running;
    private final Supplier<ThreadExits.@Nullable Exit> exits;
    private final LongSupplier nanoTime;
    private final long cacheNanos;
    private final @Nullable Answer[] answers = new Answer[SLOTS];
    private final Map<Integer, Deque<ThreadExits.Exit>> ended = new LinkedHashMap<>();

    ThreadTable(IntToLongFunction running, Supplier<ThreadExits.@Nullable Exit> exits, LongSupplier nanoTime) {
        this(running, exits, nanoTime, CACHE_NANOS);
    }

    /** For a JVM whose threads exit without notice. An answer then says nothing about any later time. */
    static ThreadTable withoutExits(IntToLongFunction running, LongSupplier nanoTime) {
        return new ThreadTable(running, () -> null, nanoTime, 0);
    }

    private ThreadTable(
            IntToLongFunction running,
            Supplier<ThreadExits.@Nullable Exit> exits,
            LongSupplier nanoTime,
            long cacheNanos) {
        this.cacheNanos = cacheNanos;
        this.running = running;
        this.exits = exits;
        this.nanoTime = nanoTime;
    }

    /** The JFR id of the first JVM thread known to have had {@code tid} between the two times, or 0. */
    long jfrId(int tid, long earliest, long latest) {
        return answer(tid, earliest, latest).jfrId;
    }

    /** The JFR id of the thread that had {@code tid} at {@code end}, or 0 if another had it since {@code start}. */
    long jfrIdThroughout(int tid, long start, long end) {
        Answer answer = answer(tid, end, end);
        if (start > answer.predecessorExit) {
            return answer.jfrId;
        } else if (answer.jfrId != 0) {
            return 0;
        }
        // Among thousands of runnable threads, one can wait seconds for a CPU between Thread.exit() and its end.
        Answer exiting = answer(tid, start, start);
        return exiting.until == answer.predecessorExit ? exiting.jfrId : 0;
    }

    private Answer answer(int tid, long earliest, long latest) {
        takeExits();
        Answer answer = answers[tid & (SLOTS - 1)];
        if (answer == null || answer.tid != tid || earliest <= answer.after || latest > answer.until) {
            answer = find(tid, earliest);
            answers[tid & (SLOTS - 1)] = answer;
        }
        return answer;
    }

    private Answer find(int tid, long time) {
        long now = nanoTime.getAsLong();
        long current = running.applyAsLong(tid);
        // Must follow the lookup: the thread that it found may have reused the id of one that has just exited.
        takeExits();
        long after = Long.MIN_VALUE;
        long beforeLast = Long.MIN_VALUE;
        long last = 0;
        for (ThreadExits.Exit exit :
                Objects.<Iterable<ThreadExits.Exit>>requireNonNullElse(ended.get(tid), List.of())) {
            if (time <= exit.nanoTime()) {
                return new Answer(tid, exit.jfrId(), after, after, exit.nanoTime());
            }
            beforeLast = after;
            after = exit.nanoTime();
            last = exit.jfrId();
        }
        if (current != 0 && current != last) {
            return new Answer(tid, current, after, after, now + cacheNanos);
        } else if (last != 0 && time - after <= EXIT_GRACE_NANOS) {
            return new Answer(tid, last, beforeLast, after, Math.min(now, after + EXIT_GRACE_NANOS));
        }
        // "No thread" is cached only for times up to now, because the thread may be about to attach to the JVM.
        return new Answer(tid, 0, after, last == 0 ? after : after + EXIT_GRACE_NANOS, now);
    }

    private void takeExits() {
        for (ThreadExits.Exit exit = exits.get(); exit != null; exit = exits.get()) {
            answers[exit.tid() & (SLOTS - 1)] = null;
            Deque<ThreadExits.Exit> history =
                    Objects.requireNonNullElseGet(ended.remove(exit.tid()), () -> new ArrayDeque<>(1));
            history.add(exit);
            // With a low pid_max every id comes round again and again, so the ids share one limit.
            int limit = Math.max(2, Math.min(MAX_ENDED_PER_TID, MAX_ENDED / (ended.size() + 1)));
            while (history.size() > limit) {
                // Merges the two oldest entries. The result covers all earlier times, so it gets id 0, for no thread.
                history.remove();
                history.push(
                        new ThreadExits.Exit(exit.tid(), 0, history.remove().nanoTime()));
            }
            ended.put(exit.tid(), history);
            if (ended.size() > MAX_ENDED) {
                ended.remove(ended.keySet().iterator().next());
            }
        }
    }
}
