package dev.bpfjfr.agent.jvm.stacks;

import dev.bpfjfr.jfr.hotspot.ThreadStacks;
import dev.bpfjfr.linux.time.KernelClock;
import dev.bpfjfr.protocol.threads.Phase;
import dev.bpfjfr.protocol.threads.ThreadSlots;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Watches the threads' slots for a stall that is old enough to need a stack. It sleeps until the kernel's alert, and
 * then polls for as long as the alert says. One thread at a time may wait in it.
 */
final class StallDetector {

    private static final long NEVER = Long.MAX_VALUE;
    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);
    /** Polling goes on for this long after a stall, since more tend to follow and an alert is slow while CPUs are scarce. */
    private static final long WATCH_AFTER_STALL = SECOND / 4;

    private static final String CARRIER = "jdk.internal.misc.CarrierThread";

    private static final long MIN_AGE = TimeUnit.MILLISECONDS.toNanos(1);

    /** @param refund gives back what was set aside for it in the budget */
    record StackRequest(StackCapture capture, Thread thread, Runnable refund) {}

    /** @param queued how many threads in all wait for a CPU */
    private record Oldest(int slot, long since, int queued) {}

    /** What is known of a slot's thread. */
    private static final class SlotThread {
        long trackedSince;
        long lastRequest;

        /** It runs no Java code, or the kernel copies its stacks. */
        boolean isSkipped;

        WeakReference<@Nullable Thread> thread = new WeakReference<>(null);
    }

    private final ThreadSlots slots;
    private final ThreadStacks stacks;
    private final StackBudget budget;
    private final boolean carriersOnly;
    private final List<SlotThread> threadsBySlot = new ArrayList<>();
    private volatile long age = NEVER;
    private final AtomicLong watchUntil = new AtomicLong();
    private volatile boolean closed;
    private volatile @Nullable Thread waiter;

    StallDetector(ThreadSlots slots, ThreadStacks stacks, StackBudget budget, boolean carriersOnly) {
        this.carriersOnly = carriersOnly;
        this.budget = budget;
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
        // If the detector is still polling, it needs no wake-up.
        if (earlier <= KernelClock.now()) {
            LockSupport.unpark(waiter);
        }
    }

    void close() {
        closed = true;
        LockSupport.unpark(waiter);
    }

    /**
     * Null once closed.
     *
     * @param chargeCpuTime brings the budget up to date with what the calling thread has used
     */
    @Nullable
    StackRequest await(Runnable chargeCpuTime) {
        waiter = Thread.currentThread();
        while (!closed) {
            chargeCpuTime.run();
            long now = KernelClock.now();
            long least = age;
            long next = NEVER;
            if (least != NEVER) {
                Oldest oldest = findOldest(now, least);
                long minAge = budget.age(least);
                next = now < watchUntil.get() ? now + minAge : NEVER;
                if (oldest != null) {
                    long estimate = StackBudget.estimate(slots.phase(oldest.slot) == Phase.QUEUED ? oldest.queued : 0);
                    long due = budget.due(oldest.since, least, estimate, now);
                    StackRequest request = due <= now ? requestFor(oldest.slot, now, estimate) : null;
                    if (request != null) {
                        return request;
                    }
                    next = due <= now ? now : Math.min(now + minAge, due);
                }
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

    /** The oldest stall without a stack is the likeliest to be among the longest. */
    private @Nullable Oldest findOldest(long now, long leastAge) {
        int oldest = 0;
        long oldestSince = NEVER;
        int stalled = 0;
        int queued = 0;
        for (int slot = slots.last(); slot > 0; slot--) {
            long since = unsampledSince(slot, now);
            if (since < oldestSince) {
                oldest = slot;
                oldestSince = since;
            }
            stalled += since <= now - leastAge ? 1 : 0;
            queued += slots.phase(slot) == Phase.QUEUED && slots.tid(slot) != 0 ? 1 : 0;
        }
        budget.noteThreads(stalled, queued);
        return oldest == 0 ? null : new Oldest(oldest, oldestSince, queued);
    }

    /** The start of the thread's oldest present stall for which no stack has been asked. */
    private long unsampledSince(int slot, long now) {
        Phase phase = slots.phase(slot);
        long pending = slots.pendingStallStart(slot);
        long reclaim = slots.reclaimStart(slot);
        if ((phase != Phase.QUEUED && pending == 0 && reclaim == 0)
                || slots.tid(slot) == 0
                || slots.isAgentThread(slot)) {
            return NEVER;
        }
        long lastRequest = threadAt(slot).lastRequest;
        long since = phase == Phase.QUEUED && lastRequest < slots.offCpuSince(slot) ? slots.phaseStart(slot) : NEVER;
        boolean pendingGoesOn =
                phase != Phase.RUNNING || reclaim != 0 || now - slots.phaseStart(slot) < slots.mergeGapNanos();
        if (pending > lastRequest && pendingGoesOn) {
            since = Math.min(since, pending);
        }
        return reclaim > lastRequest ? Math.min(since, reclaim) : since;
    }

    private SlotThread threadAt(int slot) {
        while (threadsBySlot.size() <= slot) {
            threadsBySlot.add(new SlotThread());
        }
        return threadsBySlot.get(slot);
    }

    private @Nullable StackRequest requestFor(int slot, long now, long estimate) {
        SlotThread entry = threadAt(slot);
        int tid = slots.tid(slot);
        entry.lastRequest = now;
        if (entry.trackedSince != slots.trackedSince(slot)) {
            entry.trackedSince = slots.trackedSince(slot);
            entry.isSkipped = false;
            entry.thread.clear();
        }
        if (entry.isSkipped) {
            return null;
        }
        watchUntil.accumulateAndGet(now + WATCH_AFTER_STALL, Math::max);
        Thread thread = entry.thread.get();
        if (thread == null || !thread.isAlive()) {
            thread = stacks.find(tid);
            entry.thread = new WeakReference<>(thread);
            // A thread that has hardly run may not have joined the JVM yet.
            entry.isSkipped = thread == null && now - entry.trackedSince > SECOND && stacks.isKnown(tid);
        }
        if (thread != null && carriersOnly && !thread.getClass().getName().equals(CARRIER)) {
            entry.isSkipped = true;
            return null;
        } else if (thread == null) {
            return null;
        }
        return new StackRequest(new StackCapture(slot, tid, KernelClock.now()), thread, budget.reserve(estimate));
    }
}
