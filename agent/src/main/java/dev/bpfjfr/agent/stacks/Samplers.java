package dev.bpfjfr.agent.stacks;

import dev.bpfjfr.agent.seam.ThreadSlots;
import dev.bpfjfr.jfr.hotspot.ThreadStacks;
import dev.bpfjfr.linux.CurrentThread;
import dev.bpfjfr.linux.KernelClock;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The threads that take stacks. One at a time is the lookout, and takes the stack of what it finds itself, which saves a
 * wake-up when CPUs are scarce. That can hold it until the stalled thread runs again, so another takes over.
 */
final class Samplers {
    static final int MAX_THREADS = 8;

    private static final int RESET_TRIES = 6;
    private static final long RESET_NANOS = 100_000;

    private final ReentrantLock post = new ReentrantLock();
    private final AtomicInteger started = new AtomicInteger();
    private final AtomicInteger free = new AtomicInteger();
    private final ThreadSlots slots;
    private final ThreadStacks stacks;
    private final Lookout lookout;
    private final Captures captures;

    Samplers(ThreadSlots slots, ThreadStacks stacks, Lookout lookout, Captures captures) {
        this.slots = slots;
        this.stacks = stacks;
        this.lookout = lookout;
        this.captures = captures;
    }

    void addThread() {
        Thread thread = new Thread(this::run, "bpfjfr-stacks-" + started.incrementAndGet());
        thread.setDaemon(true);
        free.incrementAndGet();
        thread.start();
    }

    private void run() {
        CurrentThread.preferPromptness();
        int tid = CurrentThread.id();
        int slot = 0;
        while (true) {
            try {
                Lookout.Sighting sighting = keepWatch();
                if (sighting == null) {
                    return;
                }
                slot = slot != 0 && slots.tid(slot) == tid ? slot : slots.find(tid);
                take(sighting, slot);
            } catch (OutOfMemoryError e) {
                LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
            }
        }
    }

    private Lookout.@Nullable Sighting keepWatch() {
        post.lock();
        try {
            if (free.get() == 1 && started.get() < MAX_THREADS) {
                addThread();
            }
            return lookout.await();
        } finally {
            post.unlock();
        }
    }

    private void take(Lookout.Sighting sighting, int ownSlot) {
        Capture capture = sighting.capture();
        free.decrementAndGet();
        try {
            captures.add(capture);
            ThreadStacks.Stack stack = stacks.take(sighting.thread());
            long returned = KernelClock.now();
            // The JVM naps only once the request is in place, and the thread cannot get past a poll from then on.
            long firstNap = ownSlot == 0 ? 0 : slots.napsSince(ownSlot);
            List<String> frames = stack.frames().get();
            if (!frames.isEmpty()) {
                // Thousands of threads can wait in the same place.
                String text = String.join("\n", frames).intern();
                capture.result.complete(new Capture.Result(
                        firstNap > capture.asked ? firstNap : returned, text, stack.virtualThread()));
            }
            // On a slow machine the time can be up before the thread has gone to sleep.
            for (int i = 0; i < RESET_TRIES && ownSlot != 0 && slots.napsSince(ownSlot) != 0; i++) {
                CurrentThread.sleepInPoll(RESET_NANOS << i);
            }
        } catch (RuntimeException e) {
            // A security manager, or a Thread subclass, may refuse. The stall then has no stack.
            capture.result.complete(null);
        } finally {
            capture.result.complete(null);
            free.incrementAndGet();
        }
    }
}
