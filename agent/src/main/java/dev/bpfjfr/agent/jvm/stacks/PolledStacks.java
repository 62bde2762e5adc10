package dev.bpfjfr.agent.jvm.stacks;

import dev.bpfjfr.jfr.hotspot.ThreadStacks;
import dev.bpfjfr.protocol.catalog.StallCause;
import dev.bpfjfr.protocol.layout.Layout;
import dev.bpfjfr.protocol.messages.StallRecord;
import dev.bpfjfr.protocol.threads.ThreadSlots;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The fallback for stalls whose stacks the kernel cannot copy: threads that watch the slots, and ask the JVM for a stack
 * while its stall lasts. The thread that commits events makes all the calls.
 */
final class PolledStacks {
    /** How long a record waits for a stack that is being taken. */
    private static final long STACK_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** How long all records together may wait at a chunk's end. */
    private static final long FLUSH_TIMEOUT_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private static final long WATCH_AFTER_THROTTLE_NANOS = TimeUnit.SECONDS.toNanos(5);

    /** A stall that waits for the stacks which were requested during it. */
    private record Pending(
            long validUntil,
            List<StackCapture> captures,
            long deadline,
            Consumer<StackCapture.@Nullable Result> commit) {
        boolean isSettled() {
            return System.nanoTime() - deadline > 0 || captures.stream().allMatch(capture -> capture.result.isDone());
        }
    }

    private final List<Pending> pending = new ArrayList<>();
    private final StallDetector detector;
    private final StackCaptures captures;
    private final StackBudget budget;
    private final StackSamplers samplers;

    /** Starts the threads that take stacks. They take none until there is a threshold. */
    PolledStacks(ThreadSlots slots, ThreadStacks stacks, StackBudget budget, boolean carriersOnly) {
        this.budget = budget;
        detector = new StallDetector(slots, stacks, budget, carriersOnly);
        captures = new StackCaptures(slots);
        samplers = new StackSamplers(slots, stacks, detector, captures, budget);
        samplers.startIfNone();
    }

    /** Any thread may call this. */
    void setThreshold(long nanos) {
        detector.setThreshold(nanos);
    }

    void alert(long watchNanos) {
        detector.watchFor(watchNanos);
    }

    /** Has a stall committed, now or once its stack is there. */
    void complete(Layout layout, StallRecord stall, Consumer<StackCapture.@Nullable Result> commit) {
        if (layout.name().equals(StallCause.THROTTLE.type())) {
            // The quota holds the poller too, so it would pass on the next alert too late.
            detector.watchFor(WATCH_AFTER_THROTTLE_NANOS);
        }
        Pending waiting = new Pending(
                stall.stackValidUntil(),
                captures.between(stall.thread().tid(), stall.stackValidFrom(), stall.stackValidUntil()),
                System.nanoTime() + STACK_TIMEOUT_NANOS,
                commit);
        if (waiting.isSettled()) {
            commit(waiting);
        } else {
            pending.add(waiting);
        }
    }

    private void commit(Pending settled) {
        budget.noteEvent();
        // The latest stack is nearest to the stall's longest sleep, or to the queueing that followed a sleep.
        for (int i = settled.captures.size() - 1; i >= 0; i--) {
            StackCapture capture = settled.captures.get(i);
            StackCapture.Result result = capture.result.getNow(null);
            if (result != null && result.armedAt() <= settled.validUntil) {
                // The first copy was paid for when the stack was taken.
                budget.spendBytes(capture.written ? result.stack().length() : 0);
                capture.written = true;
                settled.commit.accept(result);
                return;
            }
        }
        settled.commit.accept(null);
    }

    void commitSettled() {
        for (int i = pending.size() - 1; i >= 0; i--) {
            if (pending.get(i).isSettled()) {
                commit(pending.remove(i));
            }
        }
        captures.sweepIfDue();
        samplers.startIfNone();
    }

    void commitAll() {
        long deadline = System.nanoTime() + FLUSH_TIMEOUT_NANOS;
        while (!pending.stream().allMatch(Pending::isSettled) && System.nanoTime() - deadline < 0) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
        }
        while (!pending.isEmpty()) {
            commit(pending.remove(pending.size() - 1));
        }
    }

    /** Ends the threads that take stacks. */
    void close() {
        detector.close();
        commitAll();
    }
}
