package dev.bpfjfr.agent.stacks;

import dev.bpfjfr.agent.seam.ThreadSlots;
import dev.bpfjfr.jfr.hotspot.ThreadStacks;
import dev.bpfjfr.linux.KernelClock;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Watches the threads' slots for a stall that is old enough to need a stack. It sleeps until the kernel's alert, and
 * then looks for a while. One thread at a time may wait in it.
 */
final class Lookout {
    static final int STACKS_PER_SECOND = 200;

    private static final long NEVER = Long.MAX_VALUE;
    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);
    /** Stalls come in series, and while CPUs are scarce an alert is slow to arrive. */
    private static final long WATCH_AFTER_STALL = SECOND / 4;

    private static final long TOKEN = SECOND / STACKS_PER_SECOND;
    private static final long MIN_AGE = TimeUnit.MILLISECONDS.toNanos(1);

    record Sighting(Capture capture, Thread thread) {}

    /** What is known of a slot's thread. */
    private static final class Watched {
        long born;
        long lastAsked;
        boolean runsNoJava;
        WeakReference<@Nullable Thread> thread = new WeakReference<>(null);
    }

    private final ThreadSlots slots;
    private final ThreadStacks stacks;
    private final List<Watched> watched = new ArrayList<>();
    private volatile long age = NEVER;
    private final AtomicLong watchUntil = new AtomicLong();
    private volatile boolean closed;
    private volatile @Nullable Thread waiter;

    /** The rate limit: a stack may be taken when this is not in the future. */
    private long nextToken;

    private int cursor;

    Lookout(ThreadSlots slots, ThreadStacks stacks) {
        this.slots = slots;
        this.stacks = stacks;
    }

    /** A stack is asked for a little before the threshold, so that a stall which barely passes it has one too. */
    void setThreshold(long nanos) {
        age = nanos == NEVER ? NEVER : Math.max(MIN_AGE, nanos / 5 * 4);
        LockSupport.unpark(waiter);
    }

    void watchFor(long nanos) {
        long earlier = watchUntil.getAndAccumulate(KernelClock.now() + nanos, Math::max);
        // A watch that still goes on needs no wake-up.
        if (earlier <= KernelClock.now()) {
            LockSupport.unpark(waiter);
        }
    }

    void close() {
        closed = true;
        LockSupport.unpark(waiter);
    }

    /** Null once closed. */
    @Nullable
    Sighting await() {
        waiter = Thread.currentThread();
        while (!closed) {
            long now = KernelClock.now();
            long minAge = age;
            long next = minAge != NEVER && now < watchUntil.get() ? now + minAge : NEVER;
            // Going round from the last find shares the rate limit fairly.
            int count = minAge == NEVER ? 0 : slots.last();
            for (int i = 0; i < count; i++) {
                cursor = cursor % count + 1;
                long since = unsampledSince(cursor, now);
                long due = since == NEVER ? NEVER : Math.max(since + minAge, nextToken);
                Sighting sighting = due <= now ? sight(cursor, now) : null;
                if (sighting != null) {
                    return sighting;
                }
                next = due <= now ? next : Math.min(next, due);
            }
            if (next == NEVER) {
                LockSupport.park(this);
            } else {
                LockSupport.parkNanos(this, next - KernelClock.now());
            }
            Thread.interrupted();
        }
        return null;
    }

    /** The start of the thread's oldest present stall for which no stack has been asked. */
    private long unsampledSince(int slot, long now) {
        int phase = slots.phase(slot);
        long run = slots.runSince(slot);
        long reclaim = slots.reclaimSince(slot);
        if ((phase != ThreadSlots.QUEUED && run == 0 && reclaim == 0)
                || slots.tid(slot) == 0
                || slots.isOfAgent(slot)) {
            return NEVER;
        }
        long lastAsked = watched(slot).lastAsked;
        long since = phase == ThreadSlots.QUEUED && lastAsked < slots.leftCpu(slot) ? slots.since(slot) : NEVER;
        boolean runGoesOn =
                phase != ThreadSlots.RUNNING || reclaim != 0 || now - slots.since(slot) < ThreadSlots.MERGE_GAP;
        if (run > lastAsked && runGoesOn) {
            since = Math.min(since, run);
        }
        return reclaim > lastAsked ? Math.min(since, reclaim) : since;
    }

    private Watched watched(int slot) {
        while (watched.size() <= slot) {
            watched.add(new Watched());
        }
        return watched.get(slot);
    }

    private @Nullable Sighting sight(int slot, long now) {
        Watched entry = watched(slot);
        int tid = slots.tid(slot);
        entry.lastAsked = now;
        if (entry.born != slots.born(slot)) {
            entry.born = slots.born(slot);
            entry.runsNoJava = false;
            entry.thread.clear();
        }
        if (entry.runsNoJava) {
            return null;
        }
        nextToken = Math.max(nextToken, now - SECOND) + TOKEN;
        watchUntil.accumulateAndGet(now + WATCH_AFTER_STALL, Math::max);
        Thread thread = entry.thread.get();
        if (thread == null || !thread.isAlive()) {
            thread = stacks.find(tid);
            entry.thread = new WeakReference<>(thread);
            // A thread that has hardly run may not have joined the JVM yet.
            entry.runsNoJava = thread == null && now - entry.born > SECOND && stacks.isKnown(tid);
        }
        return thread == null ? null : new Sighting(new Capture(slot, tid, KernelClock.now()), thread);
    }
}
