package dev.bpfjfr.agent.jvm.sampling;

import dev.bpfjfr.agent.jvm.hooks.Hooks;
import dev.bpfjfr.agent.jvm.threads.IdentityTable;
import dev.bpfjfr.agent.jvm.threads.ThreadStateSources;
import dev.bpfjfr.agent.jvm.threads.TimedThreads;
import dev.bpfjfr.agent.jvm.threads.VirtualThreadState;
import dev.bpfjfr.agent.jvm.threads.VirtualWait;
import dev.bpfjfr.jfr.EventRelay;
import dev.bpfjfr.jfr.hotspot.OsThreadIds;
import dev.bpfjfr.protocol.TokenBucket;
import dev.bpfjfr.protocol.catalog.WaitEvents;
import dev.bpfjfr.protocol.layout.OsThread;
import dev.bpfjfr.protocol.layout.RecordWriter;
import java.lang.invoke.VarHandle;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Notes who unparks a thread that works for a request, and who unparked that one just before. The JVM's own event for the
 * park has its times. {@link #unparking} runs on the application's threads, and takes no lock.
 */
public final class Wakeups {
    private static final int SLOTS = 1 << 10;
    private static final int MAX_CHAIN = 4;
    private static final int MAX_UNWRITTEN = 500;
    private static final long PER_SECOND = 200;
    private static final long LONG_WAIT_NANOS = 10_000_000;

    /** The wakers of quick requests are noted this often, so that they are being sampled when a slow one comes. */
    private static final long NOTING_NANOS = 20_000_000;

    private static final long EXPIRY_NANOS = 1_000_000_000;

    /** @param wakerJfrId 0 unless the waker has found it itself, as it may end before the event is written */
    private record Wakeup(Thread woken, Thread waker, long wakerJfrId, long time, boolean isWanted) {}

    /**
     * The latest wake-up that may have ended a long wait, of one of the threads that have this slot. Its value is odd while it
     * is being changed.
     */
    @SuppressWarnings("serial") // It is never serialised.
    private static final class Slot extends AtomicInteger {
        @Nullable
        Thread woken;

        @Nullable
        Thread waker;

        long time;

        /** Of the latest wake-up, however short the wait was. */
        long latestTime;

        void trySet(@Nullable Thread newWoken, @Nullable Thread newWaker, long newTime) {
            int version = get();
            if (version % 2 == 0 && compareAndSet(version, version + 1)) {
                woken = newWoken;
                waker = newWaker;
                time = newTime;
                lazySet(version + 2);
            }
        }

        @Nullable
        Wakeup of(Thread thread, boolean isWanted) {
            int version = get();
            Thread by = waker;
            Wakeup wakeup = by != null && IdentityTable.isSame(woken, thread)
                    ? new Wakeup(thread, by, 0, time, isWanted)
                    : null;
            VarHandle.acquireFence();
            return version % 2 == 0 && version == get() ? wakeup : null;
        }
    }

    private final Slot[] slots = Stream.generate(Slot::new).limit(SLOTS).toArray(Slot[]::new);
    private final Queue<Wakeup> unwritten = new ConcurrentLinkedQueue<>();
    private final AtomicInteger unwrittenCount = new AtomicInteger();
    private final TokenBucket events = new TokenBucket(PER_SECOND, 10 * PER_SECOND, System::nanoTime);
    private final int pid = (int) ProcessHandle.current().pid();
    private final ThreadStateSources sources;
    private final SampledStates states;
    private final EventRelay relay;
    private final EventRelay.Type type;
    private volatile long notedAt = System.nanoTime();

    Wakeups(ThreadStateSources sources, SampledStates states, EventRelay relay) {
        this.sources = sources;
        this.states = states;
        this.relay = relay;
        type = relay.declare(WaitEvents.WAKEUP);
    }

    /** Adds the hook. */
    public void hook(Hooks hooks, TimedThreads threads) {
        states.prepare();
        // Loads the classes now: the hook also runs while the JDK loads others.
        Thread self = Thread.currentThread();
        unparking(self, threads);
        addChain(new Wakeup(self, self, relay.jfrId(self), System.nanoTime(), false), 0);

        hooks.in(LockSupport.class.getName()).onStaticEntry("unpark", (thread, none) -> unparking(thread, threads));
        // A task may get a thread of its own, which nothing unparks.
        hooks.in(Thread.class.getName()).onEntry("start()", (thread, none) -> note((Thread) thread, System.nanoTime()));
        if (Runtime.version().feature() >= 25) {
            // The pool wakes its workers without LockSupport.
            hooks.in(ForkJoinPool.class.getName())
                    .beforeCall("signalWork", "unpark", (pool, thread) -> unparking(thread, threads));
        }
    }

    private Slot slotOf(Thread thread) {
        return slots[System.identityHashCode(thread) & (SLOTS - 1)];
    }

    private void unparking(@Nullable Object thread, TimedThreads threads) {
        if (!(thread instanceof Thread woken) || !sources.current().isSampled()) {
            return;
        }
        long now = System.nanoTime();
        boolean wasQuiet = note(woken, now);
        long since = waitingAtMostSince(woken, threads);
        boolean mayBeLong = wasQuiet && now - since >= LONG_WAIT_NANOS;
        if (since != 0 && (mayBeLong || now - notedAt >= NOTING_NANOS)) {
            notedAt = now;
            Thread self = Thread.currentThread();
            addChain(
                    new Wakeup(
                            woken,
                            self,
                            mayBeLong && !TimedThreads.isVirtual(self) ? relay.jfrId(self) : 0,
                            now,
                            mayBeLong),
                    since);
        }
    }

    /** Returns whether the thread has not been woken for long. */
    private boolean note(Thread woken, long now) {
        Slot slot = slotOf(woken);
        boolean wasQuiet = !IdentityTable.isSame(slot.woken, woken) || now - slot.latestTime >= LONG_WAIT_NANOS;
        slot.latestTime = now;
        if (wasQuiet) {
            slot.trySet(woken, Thread.currentThread(), now);
        }
        return wasQuiet;
    }

    /** 0 unless it works for a request. */
    private long waitingAtMostSince(Thread thread, TimedThreads threads) {
        if (TimedThreads.isVirtual(thread)) {
            VirtualThreadState state = threads.findVirtual(thread);
            return state != null && state.wait == VirtualWait.PARK && state.innermost() != null ? state.unmountedAt : 0;
        }
        SampledThread worker = states.find(thread);
        return worker == null ? 0 : worker.workingSince;
    }

    private void addChain(Wakeup last, long since) {
        Wakeup next = last;
        for (int i = 0; next != null && i < MAX_CHAIN && unwrittenCount.get() < MAX_UNWRITTEN; i++) {
            unwrittenCount.incrementAndGet();
            unwritten.add(next);
            Wakeup before = slotOf(next.waker).of(next.waker, last.isWanted);
            next = before != null && before.time - since > 0 && before.time - next.time < 0 ? before : null;
        }
    }

    /** For the sampler. */
    void write(OsThreadIds ids, Consumer<Thread> wakers) {
        for (int i = unwrittenCount.get(); i > 0 && !unwritten.isEmpty(); i--) {
            Wakeup wakeup = unwritten.remove();
            unwrittenCount.decrementAndGet();
            wakers.accept(wakeup.waker);
            // The list of virtual threads has their wakers.
            int woken = wakeup.isWanted && events.balance() > 0 ? ids.tid(wakeup.woken) : 0;
            if (woken != 0) {
                events.spend(1);
                int waker = ids.tid(wakeup.waker);
                type.commitFor(
                        wakeup.waker,
                        wakeup.wakerJfrId != 0 ? wakeup.wakerJfrId : relay.jfrId(wakeup.waker),
                        waker == 0 ? null : new OsThread(waker, pid, null),
                        wakeup.time,
                        0,
                        new RecordWriter(WaitEvents.WAKEUP)
                                .set(WaitEvents.WOKEN_THREAD_ID, woken)
                                .finish());
            }
        }
    }

    /** Lets go of the threads, which may have ended. */
    void expire(long now) {
        for (Slot slot : slots) {
            if (slot.woken != null && now - slot.latestTime > EXPIRY_NANOS) {
                slot.trySet(null, null, 0);
            }
        }
    }
}
