package dev.bpfjfr.collector.stalls;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.util.Objects.requireNonNull;

import dev.bpfjfr.collector.core.FeatureContext;
import dev.bpfjfr.collector.core.Output;
import dev.bpfjfr.collector.core.Source;
import dev.bpfjfr.collector.ctypes.CMember;
import dev.bpfjfr.collector.ctypes.CTypes;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.bpf.RingBuffer;
import dev.bpfjfr.linux.libbpf.ObjectMap;
import dev.bpfjfr.linux.time.KernelClock;
import dev.bpfjfr.protocol.catalog.FeatureNames;
import dev.bpfjfr.protocol.catalog.KernelEvents;
import dev.bpfjfr.protocol.catalog.StallCause;
import dev.bpfjfr.protocol.layout.OsThread;
import dev.bpfjfr.protocol.layout.RecordWriter;
import dev.bpfjfr.protocol.threads.ThreadSlots;
import dev.bpfjfr.protocol.threads.ThreadStates;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Drains the stall programs' ring, and keeps their thresholds and hooks in step with the recordings. */
final class StallSource implements Source, RingBuffer.Handler {
    private enum RecordKind {
        RECORD_STALL,
        RECORD_RETRANSMIT,
        RECORD_THREAD_END,
        RECORD_ALERT
    }

    private final StallPrograms programs;
    private final boolean alwaysFollows;
    private final FeatureContext context;
    private final int jvmPid;

    private final CMember kind;
    private final Map<Integer, RecordKind> kinds;
    private final CMember alertWatch;
    private final CMember retransmitTime;
    private final EndpointsReader retransmitEnds;
    private final CMember lastSlot;
    private final StallDecoder decoder;

    private final KernelStacks stacks;
    private final EmittedRanges emitted = new EmittedRanges();
    private final StallWriter stalls;
    private final ThreadStates threads;
    private final ThreadSummaries summaries = new ThreadSummaries(this::writeSummary);
    private final Output summaryOutput;
    private final Output retransmits;
    private final RingBuffer ring;
    private @Nullable BpfException failure;
    private long reportedDrops;

    /** @param alwaysFollows whether to keep the threads' totals even while no recording wants an event of them */
    StallSource(StallPrograms programs, Duration threshold, boolean alwaysFollows, FeatureContext context)
            throws BpfException {
        this.programs = programs;
        this.alwaysFollows = alwaysFollows;
        this.context = context;
        jvmPid = context.tracee().localPid();

        CTypes types = programs.types();
        kind = types.struct("stall_header").member("kind");
        kinds = kind.asEnum().matching(RecordKind.values());
        alertWatch = types.struct("alert").member("watch_ns");
        CMember retransmit = types.struct("retransmit");
        retransmitTime = retransmit.member("time_ns");
        retransmitEnds = new EndpointsReader(retransmit.member("endpoints"));
        lastSlot = types.struct("thread_end").member("slot");
        decoder = new StallDecoder(types, programs.syscalls(), jvmPid, context.jvmHostPid());

        stacks = new KernelStacks(programs);
        stalls = new StallWriter(threshold, stacks, context);
        threads = new ThreadSlots(
                programs.map("slots").readOnlyValue(context.resources()), programs.slotLayout(), KernelClock::now);
        summaryOutput = context.output(KernelEvents.THREAD_SUMMARY);
        retransmits = context.output(KernelEvents.TCP_RETRANSMIT);
        ObjectMap records = programs.map("records");
        ring = RingBuffer.map(records.fd(), records.maxEntries(), context.resources());
        // Stall records are rare, so this ring must not shorten the poller's pause.
        context.watch(records.fd());
        settingsChanged();
    }

    @Override
    public void settingsChanged() throws BpfException {
        boolean anyStall = false;
        for (StallCause cause : StallCause.values()) {
            Output output = stalls.output(cause);
            programs.setThreshold(cause, output.isEnabled() ? output.threshold() : Long.MAX_VALUE);
            anyStall |= output.isEnabled();
        }
        programs.attach(anyStall || summaryOutput.isEnabled() || alwaysFollows, anyStall, retransmits.isEnabled());
    }

    @Override
    public boolean drain(boolean flushing) throws BpfException {
        ring.drain(this, flushing);
        if (failure != null) {
            throw failure;
        }
        // The programs wake the poller for what is urgent, so finding records is no reason for it to come back early.
        return false;
    }

    @Override
    public boolean wantsFrequentDrains() {
        return false;
    }

    @Override
    public void record(ByteBuffer data, int offset, int length) {
        switch (requireNonNull(kinds.get(kind.readInt(data, offset)))) {
            case RECORD_ALERT -> context.alert(alertWatch.readInt(data, offset));
            case RECORD_RETRANSMIT -> writeRetransmit(data, offset);
            case RECORD_THREAD_END ->
                threadEnded(ThreadSlots.ofCopy(lastSlot.slice(data, offset), programs.slotLayout()));
            case RECORD_STALL -> {
                try {
                    write(decoder.decode(data, offset));
                } catch (BpfException e) {
                    failure = e;
                }
            }
        }
    }

    private void write(Stall stall) throws BpfException {
        Stall remainder = emitted.remainder(stall);
        if (remainder != null) {
            stalls.write(remainder);
        }
    }

    private void threadEnded(ThreadStates.Reader last) {
        emitted.threadEnded(last.tid());
        if (programs.followsThreads()) {
            summaries.threadEnded(last);
        }
    }

    private void writeRetransmit(ByteBuffer data, int offset) {
        RecordWriter record = retransmits
                .newRecord()
                .set(KernelEvents.LOCAL_ADDRESS, retransmitEnds.local(data, offset))
                .set(KernelEvents.REMOTE_ADDRESS, retransmitEnds.remote(data, offset))
                .set(KernelEvents.TCP_STATE, retransmitEnds.state(data, offset));
        retransmits.emit(retransmitTime.read(data, offset), null, record);
    }

    private void writeSummary(ThreadSummaries.Period period) {
        RecordWriter record = summaryOutput
                .newRecord()
                .set(KernelEvents.ON_CPU_TIME, period.onCpuNanos())
                .set(KernelEvents.RUN_QUEUE_TIME, period.runQueueNanos())
                .set(KernelEvents.BLOCKED_TIME, period.sleepNanos())
                .set(KernelEvents.IDLE_TIME, period.idleNanos());
        long start = period.start() + StallWriter.START_OFFSET_NANOS;
        summaryOutput.emit(
                start, period.end() - start, new OsThread(period.tid(), jvmPid, period.threadName()), record);
    }

    @Override
    public void eachSecond() {
        if (programs.followsThreads()) {
            summaries.endPeriods(threads, KernelClock.now(), false);
        }
        long drops = programs.dropped();
        context.lost(FeatureNames.STALLS, drops - reportedDrops);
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
        List<Stall> unfinished = new ArrayList<>();
        for (int at = 0; at < bytes.limit(); at += decoder.bytes()) {
            Stall stall = decoder.decode(bytes, at);
            unfinished.add(stall);
            emitted.track(stall.thread().tid());
        }
        // A stall that ended before the iterator came to it is in the ring by now, and must be written first.
        drain(true);
        for (Stall stall : unfinished) {
            write(stall);
        }
        summaries.endPeriods(threads, KernelClock.now(), true);
        stacks.forget();
    }
}
