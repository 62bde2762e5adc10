package dev.bpfjfr.agent.emitter;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.bpfjfr.agent.seam.Control;
import dev.bpfjfr.agent.seam.Emitter;
import dev.bpfjfr.agent.seam.FeatureStatus;
import dev.bpfjfr.agent.seam.StallRecords;
import dev.bpfjfr.agent.stacks.StallStacks;
import dev.bpfjfr.jfr.EventRelay;
import dev.bpfjfr.layout.Layout;
import dev.bpfjfr.layout.OsThread;
import dev.bpfjfr.linux.KernelClock;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The JVM's end of the seam, for as long as one collector runs. */
public final class JfrEmitter implements Emitter {
    private record Declared(EventRelay.Type type, Layout layout, boolean isStall) {}

    private final JvmHalf jvm;
    private final @Nullable StallStacks stacks;
    private final Runnable whenReady;
    private final Enablement enablement;
    private final List<Declared> types = new ArrayList<>();

    /** @param whenReady also runs if the collector ends before it is ready */
    JfrEmitter(JvmHalf jvm, @Nullable StallStacks stacks, Runnable whenReady) {
        this.jvm = jvm;
        this.stacks = stacks;
        this.whenReady = whenReady;
        enablement = new Enablement(stacks == null ? threshold -> {} : stacks::setThreshold);
    }

    /** From now on, requests go to this collector. */
    public void connect(Control control) {
        jvm.chunks.connect(control, enablement);
    }

    @Override
    public void declare(int type, Layout layout) {
        types.add(type, new Declared(jvm.relay.declare(layout), layout, StallRecords.describes(layout)));
        enablement.add(types.get(type).type, layout.threshold());
    }

    @Override
    public void record(
            int type, long start, long duration, @Nullable OsThread thread, ByteBuffer data, int offset, int length) {
        Declared declared = types.get(type);
        long nanoTime = KernelClock.toNanoTime(start);
        if (declared.isStall && stacks != null && thread != null) {
            stacks.commit(
                    declared.type,
                    declared.layout,
                    nanoTime,
                    duration,
                    thread,
                    data.slice(offset, length).order(LITTLE_ENDIAN));
        } else {
            declared.type.commit(nanoTime, duration, thread, data, offset, length);
        }
    }

    @Override
    public void threadSlots(int fd) {
        if (!jvm.slots.show(fd)) {
            jvm.board.report(
                    new FeatureStatus(
                            JvmHalf.JAVA_STACKS,
                            false,
                            false,
                            "Cannot map the threads' states: mmap failed. Stalls have no Java stacks, and method calls no times. Raise vm.max_map_count."));
        } else if (stacks != null && fd >= 0) {
            stacks.start();
        }
    }

    @Override
    public void alert(int watchNanos) {
        if (stacks != null) {
            stacks.alert(watchNanos);
        }
    }

    @Override
    public void feature(FeatureStatus status) {
        jvm.board.report(status);
    }

    @Override
    public void ready() {
        whenReady.run();
    }

    @Override
    public void flushed(long request) {
        if (stacks != null) {
            stacks.commitAll();
        }
        jvm.chunks.flushed(request);
    }

    @Override
    public void idle() {
        if (stacks != null) {
            stacks.commitSettled();
        }
        jvm.chunks.pollSettings();
    }

    @Override
    public void stopped() {
        try {
            jvm.slots.show(-1);
            if (stacks != null) {
                stacks.close();
            }
        } finally {
            jvm.chunks.disconnect();
            whenReady.run();
        }
    }
}
