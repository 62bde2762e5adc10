package dev.bpfjfr.agent.jvm.stacks;

import dev.bpfjfr.jfr.hotspot.StackTraces;
import dev.bpfjfr.jfr.hotspot.ThreadStacks;
import dev.bpfjfr.linux.process.CurrentThread;
import dev.bpfjfr.linux.time.KernelClock;
import dev.bpfjfr.protocol.OutOfMemoryBackoff;
import dev.bpfjfr.protocol.threads.ThreadSlots;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The threads that take stacks. One at a time runs the detector, and takes the stack of the stall that it finds itself,
 * which saves a wake-up when CPUs are scarce. That can block it until the stalled thread runs again, so another thread
 * takes over the detector.
 */
final class StackSamplers {

    private static final int RESET_TRIES = 6;
    private static final long RESET_NANOS = 100_000;

    private final ReentrantLock detecting = new ReentrantLock();
    private final SamplerPool pool = new SamplerPool(this::startThread, System::nanoTime);
    private final OutOfMemoryBackoff backoff = new OutOfMemoryBackoff();
    private final ThreadSlots slots;
    private final ThreadStacks stacks;
    private final StallDetector detector;
    private final StackCaptures captures;
    private final StackBudget budget;

    StackSamplers(
            ThreadSlots slots,
            ThreadStacks stacks,
            StallDetector detector,
            StackCaptures captures,
            StackBudget budget) {
        this.budget = budget;
        this.slots = slots;
        this.stacks = stacks;
        this.detector = detector;
        this.captures = captures;
    }

    /** Charges the CPU time of the thread that created it. */
    private final class CpuMeter {
        private long chargedUpTo = CurrentThread.cpuTime();

        void charge() {
            long now = CurrentThread.cpuTime();
            budget.spend(now - chargedUpTo);
            chargedUpTo = now;
        }
    }

    void startIfNone() {
        pool.startIfNone();
    }

    private void startThread(String name) {
        Thread thread = new Thread(this::run, name);
        thread.setDaemon(true);
        thread.start();
    }

    private void run() {
        CurrentThread.lowerWakeupLatency();
        int tid = CurrentThread.id();
        int slot = 0;
        CpuMeter meter = new CpuMeter();
        while (true) {
            try {
                StallDetector.StackRequest request = awaitRequest(meter);
                if (request == null) {
                    return;
                }
                slot = slot != 0 && slots.tid(slot) == tid ? slot : slots.slotOf(tid);
                take(request, slot, meter);
            } catch (OutOfMemoryError e) {
                backoff.pause();
            }
        }
    }

    private StallDetector.@Nullable StackRequest awaitRequest(CpuMeter meter) {
        detecting.lock();
        try {
            pool.startSuccessorIfNone();
            return detector.await(meter::charge);
        } finally {
            detecting.unlock();
        }
    }

    private void take(StallDetector.StackRequest request, int ownSlot, CpuMeter meter) {
        StackCapture capture = request.capture();
        pool.setBusy(true);
        try {
            captures.add(capture);
            StackTraces.Stack stack = stacks.take(request.thread());
            long returned = KernelClock.now();
            // HotSpot calls nanosleep only after it has armed the handshake. From this thread's first nanosleep on, the
            // target's stack cannot change.
            long firstNanosleep = ownSlot == 0 ? 0 : slots.firstNanosleep(ownSlot);
            List<String> frames = stack.frames().get();
            if (!frames.isEmpty()) {
                // Thousands of threads can wait in the same place.
                String text = String.join("\n", frames).intern();
                // Now and not with its event, which may come a second later, after hundreds of further requests.
                budget.spendBytes(text.length());
                capture.result.complete(new StackCapture.Result(
                        firstNanosleep > capture.requestedAt ? firstNanosleep : returned, text, stack.virtualThread()));
            }
            // A sleep in ppoll clears firstNanosleep. On a slow machine it can time out before it sleeps, so it is
            // retried.
            for (int i = 0; i < RESET_TRIES && ownSlot != 0 && slots.firstNanosleep(ownSlot) != 0; i++) {
                CurrentThread.sleepInPoll(RESET_NANOS << i);
            }
        } catch (RuntimeException e) {
            // A security manager, or a Thread subclass, may refuse. The stall then has no stack.
            capture.result.complete(null);
        } finally {
            capture.result.complete(null);
            pool.setBusy(false);
            meter.charge();
            request.refund().run();
        }
    }
}
