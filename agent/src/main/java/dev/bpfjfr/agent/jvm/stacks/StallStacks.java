package dev.bpfjfr.agent.jvm.stacks;

import dev.bpfjfr.jfr.EventRelay;
import dev.bpfjfr.jfr.hotspot.ThreadStacks;
import dev.bpfjfr.linux.time.KernelClock;
import dev.bpfjfr.protocol.catalog.CommonFields;
import dev.bpfjfr.protocol.catalog.StallCause;
import dev.bpfjfr.protocol.layout.Layout;
import dev.bpfjfr.protocol.layout.RecordWriter;
import dev.bpfjfr.protocol.messages.StallRecord;
import dev.bpfjfr.protocol.messages.Throttle;
import dev.bpfjfr.protocol.threads.ThreadSlots;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Completes stall records with Java stacks. The thread that commits events makes all the calls. */
public final class StallStacks {
    /** How long a record waits for a stack that is being taken. */
    private static final long STACK_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** How long all records together may wait at a chunk's end. */
    private static final long FLUSH_TIMEOUT_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private static final long WATCH_AFTER_THROTTLE_NANOS = TimeUnit.SECONDS.toNanos(5);

    /** A stall that waits for the stacks which were requested during it. */
    private record Pending(
            EventRelay.Type type, StallRecord stall, RecordWriter record, List<StackCapture> captures, long deadline) {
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
    public StallStacks(ThreadSlots slots, ThreadStacks stacks, Throttle throttle) {
        budget = new StackBudget(throttle, Runtime.getRuntime().availableProcessors(), System::nanoTime);
        detector = new StallDetector(slots, stacks, budget);
        captures = new StackCaptures(slots);
        samplers = new StackSamplers(slots, stacks, detector, captures, budget);
        samplers.startIfNone();
    }

    /**
     * Any thread may call this.
     *
     * @param threshold the shortest stall that any recording wants, or {@link Long#MAX_VALUE}
     */
    public void configure(long threshold, boolean isThrottled) {
        budget.setThrottled(isThrottled);
        detector.setThreshold(threshold);
    }

    public void alert(long watchNanos) {
        detector.watchFor(watchNanos);
    }

    /** Commits a stall, now or once its stack is there. */
    public void commit(EventRelay.Type type, Layout layout, StallRecord stall) {
        if (layout.name().equals(StallCause.THROTTLE.type())) {
            // The quota holds the poller too, so it would pass on the next alert too late.
            detector.watchFor(WATCH_AFTER_THROTTLE_NANOS);
        }
        List<StackCapture> during =
                captures.between(stall.thread().tid(), stall.stackValidFrom(), stall.stackValidUntil());
        if (during.isEmpty()) {
            commit(type, stall, stall.fields());
            return;
        }
        Pending waiting = new Pending(
                type,
                stall,
                new RecordWriter(layout, stall.fields(), 0, stall.fields().limit()),
                during,
                System.nanoTime() + STACK_TIMEOUT_NANOS);
        if (waiting.isSettled()) {
            commit(waiting);
        } else {
            pending.add(waiting);
        }
    }

    private void commit(Pending settled) {
        StallRecord stall = settled.stall;
        // The latest stack is nearest to the stall's longest sleep, or to the queueing that followed a sleep.
        for (int i = settled.captures.size() - 1; i >= 0; i--) {
            StackCapture capture = settled.captures.get(i);
            StackCapture.Result result = capture.result.getNow(null);
            if (result != null && result.armedAt() <= stall.stackValidUntil()) {
                // The first copy was paid for when the stack was taken.
                budget.spendBytes(capture.written ? result.stack().length() : 0);
                capture.written = true;
                settled.record
                        .set(CommonFields.JAVA_STACK, result.stack())
                        .set(StallCause.Fields.VIRTUAL_THREAD, result.virtualThread());
                break;
            }
        }
        commit(settled.type, stall, settled.record.finish());
    }

    private void commit(EventRelay.Type type, StallRecord stall, ByteBuffer bytes) {
        budget.noteEvent();
        type.commit(KernelClock.toNanoTime(stall.start()), stall.duration(), stall.thread(), bytes, 0, bytes.limit());
    }

    public void commitSettled() {
        for (int i = pending.size() - 1; i >= 0; i--) {
            if (pending.get(i).isSettled()) {
                commit(pending.remove(i));
            }
        }
        captures.sweepIfDue();
        samplers.startIfNone();
    }

    public void commitAll() {
        long deadline = System.nanoTime() + FLUSH_TIMEOUT_NANOS;
        while (!pending.stream().allMatch(Pending::isSettled) && System.nanoTime() - deadline < 0) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
        }
        while (!pending.isEmpty()) {
            commit(pending.remove(pending.size() - 1));
        }
    }

    /** Ends the threads that take stacks. */
    public void close() {
        detector.close();
        commitAll();
    }
}
