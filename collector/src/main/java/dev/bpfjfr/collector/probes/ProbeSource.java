package dev.bpfjfr.collector.probes;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.collector.core.FeatureContext;
import dev.bpfjfr.collector.core.OsThreads;
import dev.bpfjfr.collector.core.Source;
import dev.bpfjfr.collector.ctypes.CMember;
import dev.bpfjfr.collector.ctypes.CTypes;
import dev.bpfjfr.collector.stacks.StackRing;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.bpf.RingBuffer;
import dev.bpfjfr.linux.libbpf.ObjectMap;
import dev.bpfjfr.linux.probe.Provider;
import dev.bpfjfr.linux.probe.Scope;
import dev.bpfjfr.protocol.layout.OsThread;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Map;
import java.util.Queue;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Drains the ring of one {@code probe=}, and keeps attached only the targets whose events a recording wants. */
final class ProbeSource implements Source, RingBuffer.Handler {
    /** What the targets need while any of them is attached. */
    interface Support {
        void start(Resources owner) throws BpfException;
    }

    private final String name;
    private final CMember startTime;
    private final CMember tid;
    private final CMember targetIndex;
    private final CMember javaStack;
    private final StackRing stacks;

    /** Null unless the probe takes samples. */
    private final @Nullable SampleStacks samples;

    /** Null unless the probe times calls. */
    private final @Nullable CMember duration;

    private final @Nullable Target[] targets;
    private final Support support;
    private final Resources supporting;
    private final Scope scope;
    private final FeatureContext context;
    private final OsThreads threads;
    private final RingBuffer ring;

    /** {@code struct target_state} for each target, shared with the programs. */
    private final ByteBuffer states;

    private final int stateBytes;
    private final CMember stateEpoch;
    private final CMember stateDropped;
    private final Queue<Target> toDetach = new ArrayDeque<>();
    private boolean supported;
    private long epoch;
    private long reportedDrops;

    ProbeSource(
            ProbeSpec spec,
            Map<Integer, Target> attached,
            ProbeObjects objects,
            Support support,
            Scope scope,
            FeatureContext context)
            throws BpfException {
        this.name = spec.toString();
        CTypes types = objects.types();
        CMember header = types.struct("header");
        startTime = header.member("start_ns");
        tid = header.member("tid");
        targetIndex = header.member("target");
        javaStack = header.member("java_stack");
        stacks = objects.stacks(context);
        samples = spec instanceof ProbeSpec.Point point
                        && point.probe().provider().context() == Provider.Context.SAMPLE
                ? new SampleStacks(types)
                : null;
        duration = spec instanceof ProbeSpec.Call ? types.struct("call").member("duration_ns") : null;
        CMember state = types.struct("target_state");
        stateBytes = objects.map("targets").valueStride();
        stateEpoch = state.member("epoch");
        stateDropped = state.member("dropped");
        this.support = support;
        this.scope = scope;
        this.context = context;
        targets = new Target[objects.map("targets").maxEntries()];
        attached.forEach((index, target) -> targets[index] = target);
        threads = context.threads();
        supporting = context.resources().own(new Resources());
        states = objects.map("targets").liveValue(context.resources());
        ObjectMap records = objects.map("records");
        ring = RingBuffer.map(records.fd(), records.maxEntries(), context.resources());
        context.watchBusy(records.fd(), ring.capacity());
        settingsChanged();
    }

    @Override
    public void settingsChanged() throws BpfException {
        stacks.settingsChanged();
        toDetach.clear();
        for (int i = 0; i < targets.length; i++) {
            Target target = targets[i];
            int state = i * stateBytes;
            if (target != null && !target.output.isEnabled()) {
                stateEpoch.write(states, state, 0);
                toDetach.add(target);
            } else if (target != null && stateEpoch.read(states, state) == 0) {
                attach(target);
                stateEpoch.write(states, state, ++epoch);
            }
        }
    }

    private void attach(Target target) throws BpfException {
        if (!supported) {
            support.start(supporting);
            supported = true;
        }
        if (!target.isAttached()) {
            target.attach(scope);
        }
    }

    @Override
    public boolean drain(boolean flushing) {
        boolean found = ring.drain(this, flushing);
        found |= stacks.drain(flushing);
        // Detaching blocks for tens of milliseconds, so each pass detaches one target and then drains the rings again.
        Target unwanted = flushing ? null : toDetach.poll();
        if (unwanted == null) {
            return found;
        }
        unwanted.close();
        if (Arrays.stream(targets).noneMatch(target -> target != null && target.isAttached())) {
            supporting.close();
            supported = false;
        }
        return true;
    }

    @Override
    public void record(ByteBuffer data, int offset, int length) {
        Target target = requireNonNull(targets[targetIndex.readInt(data, offset)]);
        long nanos = duration == null ? 0 : duration.read(data, offset);
        OsThread thread = threads.byHostTid(tid.readInt(data, offset));
        long start = startTime.read(data, offset);
        stacks.claim(javaStack.read(data, offset));
        if (samples != null && samples.hasFrames(data, offset)) {
            target.output.emit(start, thread, samples.named(target.output.layout(), data, offset));
        } else {
            target.output.emit(start, nanos, thread, data, offset + target.layoutAt, length - target.layoutAt);
        }
    }

    @Override
    public void eachSecond() {
        long drops = IntStream.range(0, targets.length)
                .mapToLong(i -> stateDropped.read(states, i * stateBytes))
                .sum();
        context.lost(name, drops - reportedDrops);
        reportedDrops = drops;
        stacks.eachSecond();
    }
}
