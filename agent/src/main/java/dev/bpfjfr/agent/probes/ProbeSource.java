package dev.bpfjfr.agent.probes;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.agent.collector.Context;
import dev.bpfjfr.agent.collector.OsThreads;
import dev.bpfjfr.agent.collector.Source;
import dev.bpfjfr.agent.options.ProbeSpec;
import dev.bpfjfr.layout.OsThread;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.bpf.RingBuffer;
import dev.bpfjfr.linux.libbpf.ObjectMap;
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

    private static final int STATE_BYTES = 16;
    private static final int EPOCH_AT = 8;

    private final String name;
    private final boolean timed;
    private final @Nullable Target[] targets;
    private final Support support;
    private final Resources supporting;
    private final int pid;
    private final Context context;
    private final OsThreads threads;
    private final RingBuffer ring;

    /** {@code struct target_state} for each target, shared with the programs. */
    private final ByteBuffer states;

    private final Queue<Target> toDetach = new ArrayDeque<>();
    private boolean supported;
    private long epoch;
    private long reportedDrops;

    ProbeSource(
            ProbeSpec spec,
            Map<Integer, Target> attached,
            ProbeObjects objects,
            Support support,
            int pid,
            Context context)
            throws BpfException {
        this.name = spec.toString();
        this.timed = spec instanceof ProbeSpec.Call;
        this.support = support;
        this.pid = pid;
        this.context = context;
        targets = new Target[objects.map("targets").maxEntries()];
        attached.forEach((index, target) -> targets[index] = target);
        threads = context.threads();
        supporting = context.resources().own(new Resources());
        states = objects.map("targets").liveValue(context.resources());
        ObjectMap records = objects.map("records");
        ring = RingBuffer.map(records.fd(), records.maxEntries(), context.resources());
        context.watch(records.fd(), ring.capacity());
        settingsChanged();
    }

    @Override
    public void settingsChanged() throws BpfException {
        toDetach.clear();
        for (int i = 0; i < targets.length; i++) {
            Target target = targets[i];
            int epochAt = i * STATE_BYTES + EPOCH_AT;
            if (target != null && !target.output.isEnabled()) {
                states.putLong(epochAt, 0);
                toDetach.add(target);
            } else if (target != null && states.getLong(epochAt) == 0) {
                attach(target);
                states.putLong(epochAt, ++epoch);
            }
        }
    }

    private void attach(Target target) throws BpfException {
        if (!supported) {
            support.start(supporting);
            supported = true;
        }
        if (!target.isAttached()) {
            target.attach(pid);
        }
    }

    @Override
    public boolean drain(boolean flushing) {
        boolean found = ring.drain(this, flushing);
        // Detaching waits for the kernel for tens of milliseconds, so the rings get a turn after each.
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
        Target target = requireNonNull(targets[data.getInt(offset + ProbeLayouts.TARGET_AT)]);
        long duration = timed ? data.getLong(offset + ProbeLayouts.DURATION_AT) : 0;
        OsThread thread = threads.byHostTid(data.getInt(offset + ProbeLayouts.TID_AT));
        target.output.emit(
                data.getLong(offset), duration, thread, data, offset + target.layoutAt, length - target.layoutAt);
    }

    @Override
    public void eachSecond() {
        long drops = IntStream.range(0, targets.length)
                .mapToLong(i -> states.getLong(i * STATE_BYTES))
                .sum();
        context.lost(name, drops - reportedDrops);
        reportedDrops = drops;
    }
}
