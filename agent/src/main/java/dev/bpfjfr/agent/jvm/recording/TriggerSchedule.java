package dev.bpfjfr.agent.jvm.recording;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * When the next trigger file is due, and how far back it must reach. What comes within a minute of a file is put off,
 * not dropped. Instants are on the clock of {@link System#nanoTime()}. Any thread may call {@link #add}, and one the rest.
 */
final class TriggerSchedule {
    static final long NEVER = Long.MAX_VALUE;

    private static final long WINDOW_NANOS = TimeUnit.SECONDS.toNanos(30);
    private static final long LONGEST_WINDOW_NANOS = TimeUnit.MINUTES.toNanos(5);
    private static final long INTERVAL_NANOS = TimeUnit.MINUTES.toNanos(1);

    /** Lets the waits around a request or a stall end, since the JVM records a wait only then. */
    private static final long SETTLE_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** A request is observed up to a second after it has ended. */
    private static final long LAG_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** What no file holds yet: when it was first and last observed, and the earliest instant that belongs with it. */
    private record Pending(long first, long last, long from) {
        Pending and(Pending other) {
            return new Pending(
                    first, last - other.last > 0 ? last : other.last, from - other.from < 0 ? from : other.from);
        }
    }

    private final AtomicReference<@Nullable Pending> pending = new AtomicReference<>();
    private long allowedAt;

    TriggerSchedule(long now) {
        allowedAt = now;
    }

    /** Something has lasted {@code nanos}. Returns whether nothing was pending before. */
    boolean add(long now, long nanos) {
        long window = Math.max(WINDOW_NANOS, Math.min(LONGEST_WINDOW_NANOS - LAG_NANOS, nanos) + LAG_NANOS);
        Pending added = new Pending(now, now, now - window);
        return pending.getAndUpdate(earlier -> earlier == null ? added : earlier.and(added)) == null;
    }

    /** 0 if a file is due, and {@link #NEVER} if nothing is pending. */
    long nanosUntilDue(long now) {
        Pending next = pending.get();
        return next == null ? NEVER : Math.max(0, Math.max(next.first + SETTLE_NANOS - now, allowedAt - now));
    }

    /** How far back a file that is written now must reach. */
    long windowNanos(long now) {
        Pending next = pending.get();
        return next == null ? WINDOW_NANOS : now - next.from;
    }

    /** What was observed up to that instant needs no further file. Ending a chunk itself brings observations. */
    void clearUpTo(long instant) {
        pending.updateAndGet(next -> next == null || next.last - instant <= 0
                ? null
                : new Pending(next.last, next.last, instant - WINDOW_NANOS));
    }

    /** Starts the minute in which no file is due. */
    void pause(long now) {
        allowedAt = now + INTERVAL_NANOS;
    }
}
