package dev.bpfjfr.agent.stalls;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.bpfjfr.agent.collector.Context;
import dev.bpfjfr.agent.collector.Output;
import dev.bpfjfr.agent.collector.Source;
import dev.bpfjfr.agent.seam.ThreadSlots;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.bpf.RingBuffer;
import dev.bpfjfr.linux.libbpf.ObjectMap;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Drains the stall programs' ring, and keeps their thresholds and hooks in step with the recordings. */
final class StallSource implements Source, RingBuffer.Handler {
    /** The kinds of record that follow the causes in {@code stalls/records.h}. */
    private static final int RETRANSMIT = 5;

    private static final int THREAD_END = 6;
    private static final int ALERT = 7;

    private final StallPrograms programs;
    private final boolean alwaysFollows;
    private final Context context;
    private final KernelStacks stacks;
    private final StallWriter stalls;
    private final Summaries summaries;
    private final Output retransmits;
    private final RingBuffer ring;
    private @Nullable BpfException failure;
    private long reportedDrops;

    StallSource(StallPrograms programs, Syscalls syscalls, Duration threshold, boolean alwaysFollows, Context context)
            throws BpfException {
        this.programs = programs;
        this.alwaysFollows = alwaysFollows;
        this.context = context;
        stacks = new KernelStacks(programs);
        stalls = new StallWriter(threshold, syscalls, stacks, context);
        summaries = new Summaries(programs.map("slots").readOnlyValue(context.resources()), context);
        retransmits = context.output(StallLayouts.retransmit());
        ObjectMap records = programs.map("records");
        ring = RingBuffer.map(records.fd(), records.maxEntries(), context.resources());
        // Each of these records took a stall, so this ring does not set the pace.
        context.watch(records.fd(), Integer.MAX_VALUE);
        settingsChanged();
    }

    @Override
    public void settingsChanged() throws BpfException {
        boolean anyStall = false;
        for (Cause cause : Cause.values()) {
            Output output = stalls.output(cause);
            programs.setThreshold(cause, output.isEnabled() ? output.threshold() : Long.MAX_VALUE);
            anyStall |= output.isEnabled();
        }
        programs.attach(anyStall || summaries.isEnabled() || alwaysFollows, anyStall, retransmits.isEnabled());
    }

    @Override
    public boolean drain(boolean flushing) throws BpfException {
        ring.drain(this, flushing);
        if (failure != null) {
            throw failure;
        }
        // These writers wake the poller only when they must, so it has no reason to come back early.
        return false;
    }

    @Override
    public boolean wantsFrequentDrains() {
        return false;
    }

    @Override
    public void record(ByteBuffer data, int offset, int length) {
        switch (data.getInt(offset)) {
            case ALERT -> context.alert(data.getInt(offset + 4));
            case RETRANSMIT -> writeRetransmit(data.getLong(offset + 8), new Endpoints(data, offset + 16));
            case THREAD_END -> {
                ByteBuffer slot = data.slice(offset + 8, ThreadSlots.SLOT_BYTES).order(LITTLE_ENDIAN);
                stalls.threadEnded(new ThreadSlots(slot).tid(0));
                if (programs.followsThreads()) {
                    summaries.threadEnded(slot);
                }
            }
            default -> {
                try {
                    stalls.write(new StallRecord(data, offset));
                } catch (BpfException e) {
                    failure = e;
                }
            }
        }
    }

    private void writeRetransmit(long time, Endpoints ends) {
        retransmits.emit(
                time,
                null,
                retransmits
                        .newRecord()
                        .set("localAddress", ends.local())
                        .set("remoteAddress", ends.remote())
                        .set("state", ends.state()));
    }

    @Override
    public void eachSecond() {
        if (programs.followsThreads()) {
            summaries.endPeriods(false);
        }
        long drops = programs.dropped();
        context.lost(StallFeature.NAME, drops - reportedDrops);
        reportedDrops = drops;
        if (programs.untracked() > 0) {
            context.degrade(
                    "Cannot record the stalls of every thread: there are more than 32,767, or kernel memory is short. Use fewer threads.");
        }
    }

    @Override
    public void chunkEnding() throws BpfException {
        if (!programs.followsThreads()) {
            return;
        }
        ByteBuffer bytes = ByteBuffer.wrap(programs.unfinished()).order(LITTLE_ENDIAN);
        List<StallRecord> unfinished = new ArrayList<>();
        for (int at = 0; at < bytes.limit(); at += StallRecord.BYTES) {
            StallRecord stall = new StallRecord(bytes, at);
            unfinished.add(stall);
            stalls.expectRepeats(stall.tid());
        }
        // A stall that ended before the iterator came to it is in the ring by now.
        drain(true);
        for (StallRecord stall : unfinished) {
            stalls.write(stall);
        }
        summaries.endPeriods(true);
        stacks.forget();
    }
}
