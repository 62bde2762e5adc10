package dev.bpfjfr.agent.jvm;

import dev.bpfjfr.agent.jvm.recording.EventSettingsPoller;
import dev.bpfjfr.agent.jvm.recording.StallTrigger;
import dev.bpfjfr.agent.jvm.stacks.StallStacks;
import dev.bpfjfr.agent.jvm.stacks.UnwoundStacks;
import dev.bpfjfr.jfr.EventRelay;
import dev.bpfjfr.jfr.hotspot.ThreadStacks;
import dev.bpfjfr.linux.time.KernelClock;
import dev.bpfjfr.protocol.layout.Layout;
import dev.bpfjfr.protocol.layout.OsThread;
import dev.bpfjfr.protocol.messages.Control;
import dev.bpfjfr.protocol.messages.Emitter;
import dev.bpfjfr.protocol.messages.FeatureStatus;
import dev.bpfjfr.protocol.messages.StallRecord;
import dev.bpfjfr.protocol.messages.Throttle;
import dev.bpfjfr.protocol.stacks.StackCopy;
import dev.bpfjfr.protocol.threads.SlotLayout;
import dev.bpfjfr.protocol.threads.ThreadSlots;
import dev.bpfjfr.protocol.waits.WaitLayout;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Commits what one collector sends as JFR events, for as long as that collector runs. */
public final class JfrEmitter implements Emitter {
    private record Declared(EventRelay.Type type, Layout layout) {}

    private final JvmRuntime jvm;
    private final @Nullable ThreadStacks threadStacks;
    private final @Nullable UnwoundStacks copies;
    private final Throttle throttle;
    private final Runnable whenReady;
    private final EventSettingsPoller settings = new EventSettingsPoller(this::stallSettingsChanged);
    private final List<Declared> types = new ArrayList<>();

    /** Null until the collector has offered the slots. Other threads than the collector's hold the lock to read it. */
    private @Nullable StallStacks stallStacks;

    private long lowestThreshold = Long.MAX_VALUE;
    private boolean anyThresholdIsSet;

    /**
     * @param threadStacks null if stalls are to get no Java stacks
     * @param copies null if no stacks are to be copied
     * @param whenReady also runs if the collector ends before it is ready
     */
    JfrEmitter(
            JvmRuntime jvm,
            @Nullable ThreadStacks threadStacks,
            @Nullable UnwoundStacks copies,
            Throttle throttle,
            Runnable whenReady) {
        this.copies = copies;
        this.throttle = throttle;
        this.jvm = jvm;
        this.threadStacks = threadStacks;
        this.whenReady = whenReady;
    }

    /** From now on, requests go to this collector. */
    public void connect(Control control) {
        if (copies != null) {
            control.copyStacks(copies.layout());
        }
        jvm.chunks.connect(control, settings);
    }

    private synchronized void stallSettingsChanged(long lowest, boolean anyIsSet) {
        lowestThreshold = lowest;
        anyThresholdIsSet = anyIsSet;
        if (stallStacks != null) {
            stallStacks.configure(lowest, throttle.limit(anyIsSet) != Throttle.UNLIMITED);
        }
    }

    @Override
    public void declare(int type, Layout layout) {
        types.add(
                type,
                new Declared(jvm.relay.declare(layout, id -> copies == null ? null : copies.takeText(id)), layout));
        settings.add(types.get(type).type, layout);
    }

    @Override
    public void record(
            int type, long start, long duration, @Nullable OsThread thread, ByteBuffer data, int offset, int length) {
        types.get(type).type.commit(KernelClock.toNanoTime(start), duration, thread, data, offset, length);
    }

    @Override
    public void stall(int type, StallRecord stall) {
        if (stallStacks != null) {
            stallStacks.commit(types.get(type).type, types.get(type).layout, stall);
        } else {
            record(
                    type,
                    stall.start(),
                    stall.duration(),
                    stall.thread(),
                    stall.fields(),
                    0,
                    stall.fields().limit());
        }
        if (types.get(type).type.isEnabled()) {
            StallTrigger.observe(jvm.trigger, types.get(type).layout, stall);
        }
    }

    @Override
    public void stack(StackCopy copy) {
        if (copies != null) {
            copies.add(copy);
        }
    }

    @Override
    public void waitTable(int fd, WaitLayout layout) {
        jvm.slots.mapWaits(fd, layout);
    }

    @Override
    public synchronized void threadSlots(int fd, SlotLayout layout) {
        ThreadSlots slots = jvm.slots.map(fd, layout);
        if (slots == null) {
            jvm.features.report(
                    new FeatureStatus(
                            JvmRuntime.JAVA_STACKS,
                            false,
                            false,
                            "Cannot map the threads' states: mmap failed. Stalls have no Java stacks, and method calls no times. Raise vm.max_map_count."));
            return;
        }
        jvm.threadStates.takeOver(slots);
        if (threadStacks != null && stallStacks == null) {
            stallStacks = new StallStacks(slots, threadStacks, copies, throttle);
            stallSettingsChanged(lowestThreshold, anyThresholdIsSet);
        }
    }

    @Override
    public void threadSlotsWithdrawn() {
        jvm.threadStates.handBack();
        jvm.slots.unmap();
    }

    @Override
    public void alert(int watchNanos, boolean carriersOnly) {
        if (stallStacks != null) {
            stallStacks.alert(watchNanos, carriersOnly);
        }
    }

    @Override
    public void feature(FeatureStatus status) {
        jvm.features.report(status);
    }

    @Override
    public void ready() {
        whenReady.run();
    }

    @Override
    public void flushed(long request) {
        if (stallStacks != null) {
            stallStacks.commitAll();
        }
        jvm.chunks.flushed(request);
    }

    @Override
    public void idle() {
        if (stallStacks != null) {
            stallStacks.commitSettled();
        }
        jvm.chunks.pollSettings();
    }

    @Override
    public void stopped() {
        try {
            threadSlotsWithdrawn();
            if (stallStacks != null) {
                stallStacks.close();
            }
        } finally {
            jvm.chunks.disconnect();
            whenReady.run();
        }
    }
}
