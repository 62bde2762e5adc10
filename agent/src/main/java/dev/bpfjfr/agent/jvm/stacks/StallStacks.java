package dev.bpfjfr.agent.jvm.stacks;

import dev.bpfjfr.jfr.EventRelay;
import dev.bpfjfr.jfr.hotspot.CopiedStacks;
import dev.bpfjfr.jfr.hotspot.ThreadStacks;
import dev.bpfjfr.linux.time.KernelClock;
import dev.bpfjfr.protocol.catalog.CommonFields;
import dev.bpfjfr.protocol.catalog.StallCause;
import dev.bpfjfr.protocol.layout.Layout;
import dev.bpfjfr.protocol.layout.RecordWriter;
import dev.bpfjfr.protocol.messages.StallRecord;
import dev.bpfjfr.protocol.messages.Throttle;
import dev.bpfjfr.protocol.threads.Phase;
import dev.bpfjfr.protocol.threads.ThreadSlots;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Completes stall records with Java stacks. The thread that commits events makes all the calls. */
public final class StallStacks {
    private final ThreadSlots slots;
    private final ThreadStacks stacks;
    private final @Nullable UnwoundStacks copies;
    private final StackBudget budget;

    /** Null until the kernel has shown, by an alert, that it cannot copy all stacks. Other threads hold the lock to read it. */
    private @Nullable PolledStacks polled;

    private long threshold = Long.MAX_VALUE;

    /** @param copies null if this JVM cannot unwind any */
    public StallStacks(ThreadSlots slots, ThreadStacks stacks, @Nullable UnwoundStacks copies, Throttle throttle) {
        this.slots = slots;
        this.stacks = stacks;
        this.copies = copies;
        budget = new StackBudget(throttle, Runtime.getRuntime().availableProcessors(), System::nanoTime);
    }

    /**
     * Any thread may call this.
     *
     * @param shortest the shortest stall that any recording wants, or {@link Long#MAX_VALUE}
     */
    public synchronized void configure(long shortest, boolean isThrottled) {
        threshold = shortest;
        budget.setThrottled(isThrottled);
        if (polled != null) {
            polled.setThreshold(shortest);
        }
    }

    /** See {@link Emitter#alert}. */
    public synchronized void alert(long watchNanos, boolean carriersOnly) {
        if (polled == null) {
            polled = new PolledStacks(slots, stacks, budget, carriersOnly);
            polled.setThreshold(threshold);
        }
        polled.alert(watchNanos);
    }

    /** Commits a stall, now or once its stack is there. */
    public void commit(EventRelay.Type type, Layout layout, StallRecord stall) {
        RecordWriter record =
                new RecordWriter(layout, stall.fields(), 0, stall.fields().limit());
        CopiedStacks.Stack copied = copiedStackOf(stall);
        Consumer<StackCapture.@Nullable Result> commit = taken -> {
            if (taken != null) {
                record.set(CommonFields.JAVA_STACK, taken.stack())
                        .set(StallCause.Fields.VIRTUAL_THREAD, taken.virtualThread());
            } else if (copied != null) {
                record.set(CommonFields.JAVA_STACK, budget.affordable(copied.frames(), stall.duration()))
                        .set(StallCause.Fields.VIRTUAL_THREAD, copied.virtualThread());
            }
            ByteBuffer bytes = record.finish();
            type.commit(
                    KernelClock.toNanoTime(stall.start()), stall.duration(), stall.thread(), bytes, 0, bytes.limit());
        };
        if (polled == null || (copied != null && !copied.lacksChunks())) {
            commit.accept(null);
        } else {
            polled.complete(layout, stall, commit);
        }
    }

    private CopiedStacks.@Nullable Stack copiedStackOf(StallRecord stall) {
        CopiedStacks.Stack stack = copies == null ? null : copies.find(stall.stackCopy());
        if (copies == null || stack != null || !stall.inProgress()) {
            return stack;
        }
        // The kernel copies a stack as its stall ends. Until then it does not change, and can be read from here.
        int slot = slots.slotOf(stall.thread().tid());
        stack = isStillIn(stall, slot) ? copies.ofResting(stall.thread().tid()) : null;
        return isStillIn(stall, slot) ? stack : null;
    }

    private boolean isStillIn(StallRecord stall, int slot) {
        VarHandle.fullFence();
        Phase phase = slots.phase(slot);
        VarHandle.acquireFence();
        return slot != 0
                && slots.tid(slot) == stall.thread().tid()
                && phase != Phase.RUNNING
                && phase != Phase.UNKNOWN
                && slots.offCpuSince(slot) <= stall.stackValidUntil();
    }

    public void commitSettled() {
        if (polled != null) {
            polled.commitSettled();
        }
    }

    public void commitAll() {
        if (polled != null) {
            polled.commitAll();
        }
    }

    public void close() {
        if (polled != null) {
            polled.close();
        }
    }
}
