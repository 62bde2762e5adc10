package dev.bpfjfr.collector.stalls;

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
import dev.bpfjfr.protocol.layout.RecordWriter;
import dev.bpfjfr.protocol.threads.ThreadSlots;
import dev.bpfjfr.protocol.threads.ThreadStates;
import dev.bpfjfr.protocol.waits.EndpointsReader;
import dev.bpfjfr.protocol.waits.WaitTable;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Drains the stall programs' ring, and keeps their thresholds and hooks in step with the recordings. */
final class StallSource implements Source, RingBuffer.Handler {
    private enum RecordKind {
        RECORD_STALL,
        RECORD_RETRANSMIT,
        RECORD_THREAD_END,
        RECORD_PERIOD_END,
        RECORD_ALERT,
        RECORD_WAIT,
        RECORD_LISTENER,
        RECORD_WAIT_SAMPLE,
        RECORD_WAKEUP
    }

    private final StallPrograms programs;
    private final boolean alwaysFollows;
    private final FeatureContext context;
    private final CMember kind;
    private final Map<Integer, RecordKind> kinds;
    private final CMember alertWatch;
    private final CMember retransmitTime;
    private final EndpointsReader retransmitEnds;
    private final int retransmitEndsAt;
    private final CMember slotIndex;
    private final CMember rowCopy;
    private final CMember slotCopy;
    private final ThreadSlots.Copies slotCopies;
    private final KernelStacks stacks;
    private final JavaStacks javaStacks;
    private final WritingBudget budget;
    private final OmittedWriter omitted;
    private final StallRecorder stalls;
    private final SummaryRecorder summaries;
    private final WaitSummaries waitSummaries;
    private final WaitLists waitLists;
    private final ListenOverflows overflows;
    private final Output retransmits;
    private final RingBuffer ring;
    private @Nullable BpfException failure;
    private long reportedDrops;
    private long reportedRetransmits;

    StallSource(StallPrograms programs, Duration threshold, StallSettings settings, FeatureContext context)
            throws BpfException {
        this.programs = programs;
        this.context = context;
        alwaysFollows = settings.timesMethods();
        CTypes types = programs.types();
        kind = types.struct("stall_header").member("kind");
        kinds = kind.asEnum().matching(RecordKind.values());
        alertWatch = types.struct("alert").member("watch_ns");
        CMember retransmit = types.struct("retransmit");
        retransmitTime = retransmit.member("time_ns");
        retransmitEnds = new EndpointsReader(programs.waitLayout());
        retransmitEndsAt = retransmit.member("endpoints").offset();
        slotIndex = types.struct("thread_end").member("index");
        rowCopy = types.struct("thread_end").member("row");
        slotCopy = types.struct("thread_end").member("slot");
        slotCopies = new ThreadSlots.Copies(programs.slotLayout());
        stacks = new KernelStacks(programs);
        budget = new WritingBudget(settings.throttle().keepsToBudget());
        omitted = new OmittedWriter(stacks, context);
        stalls = new StallRecorder(programs, threshold, settings.throttle(), budget, stacks, omitted, context);
        ThreadSlots slots = new ThreadSlots(
                programs.map("slots").readOnlyValue(context.resources()), programs.slotLayout(), KernelClock::now);
        summaries = new SummaryRecorder(slots, settings.throttle(), context);
        WaitTable waits =
                new WaitTable(programs.map("waits").readOnlyValue(context.resources()), programs.waitLayout());
        waitSummaries = new WaitSummaries(slots, waits, settings.throttle(), context);
        waitLists = new WaitLists(programs, waits, settings.throttle(), context);
        javaStacks = new JavaStacks(programs, waits, settings.throttle(), context);
        overflows = new ListenOverflows(programs, context);
        retransmits = context.output(KernelEvents.TCP_RETRANSMIT);
        programs.setRetransmitAllowance(settings.throttle().perSecond());
        ObjectMap records = programs.map("records");
        ring = RingBuffer.map(records.fd(), records.maxEntries(), context.resources());
        // Stall records are rare, so this ring must not shorten the poller's pause.
        context.watch(records.fd());
        settingsChanged();
    }

    @Override
    public void settingsChanged() throws BpfException {
        boolean anyStall = stalls.applySettings();
        // Settings files that turn everything off may be older than the types that count waits, so those hook nothing
        // alone.
        boolean threads = anyStall || summaries.isWanted() || alwaysFollows;
        waitLists.applySettings();
        javaStacks.applySettings(anyStall);
        programs.attach(
                threads,
                anyStall || (threads && waitSummaries.isWanted()),
                retransmits.isEnabled() || (threads && overflows.isWanted()));
        overflows.applySettings();
    }

    /** The first period takes tens of milliseconds to load its classes. The poller does not outrank the application yet. */
    @Override
    public void allStarted() throws BpfException {
        eachSecond();
    }

    @Override
    public boolean drain(boolean flushing) throws BpfException {
        ring.drain(this, flushing);
        javaStacks.drain(flushing);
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
            case RECORD_ALERT -> javaStacks.alert(alertWatch.readInt(data, offset));
            case RECORD_RETRANSMIT -> writeRetransmit(data, offset);
            case RECORD_PERIOD_END -> endPeriod(data, offset, false);
            case RECORD_THREAD_END -> endPeriod(data, offset, true);
            case RECORD_WAIT -> waitLists.record(data, offset);
            case RECORD_LISTENER -> overflows.record(data, offset);
            case RECORD_WAIT_SAMPLE -> javaStacks.writeSample(data, offset);
            case RECORD_WAKEUP -> javaStacks.writeWakeup(data, offset);
            case RECORD_STALL -> {
                javaStacks.claimForStall(data, offset);
                try {
                    stalls.record(data, offset);
                } catch (BpfException e) {
                    failure = e;
                }
            }
        }
    }

    private void endPeriod(ByteBuffer data, int offset, boolean threadEnded) {
        ThreadStates.Reader thread = slotCopies.read(data, offset + slotCopy.offset());
        if (threadEnded) {
            stalls.threadEnded(thread.tid());
        }
        if (!programs.followsThreads()) {
            return;
        }
        if (threadEnded) {
            summaries.threadEnded(thread);
        } else {
            summaries.endPeriod(thread);
        }
        waitSummaries.endPeriod(thread, slotIndex.readInt(data, offset), data, offset + rowCopy.offset(), threadEnded);
    }

    private void writeRetransmit(ByteBuffer data, int offset) {
        RecordWriter record = retransmits
                .newRecord()
                .set(KernelEvents.LOCAL_ADDRESS, retransmitEnds.local(data, offset + retransmitEndsAt))
                .set(KernelEvents.REMOTE_ADDRESS, retransmitEnds.remote(data, offset + retransmitEndsAt))
                .set(KernelEvents.TCP_STATE, retransmitEnds.state(data, offset + retransmitEndsAt));
        retransmits.emit(retransmitTime.read(data, offset), null, record);
    }

    @Override
    public void eachSecond() throws BpfException {
        budget.begin();
        stalls.endPeriod(() -> drain(false));
        long omittedRetransmits = programs.omittedRetransmits();
        omitted.write(retransmits, omittedRetransmits - reportedRetransmits);
        reportedRetransmits = omittedRetransmits;
        if (programs.followsThreads()) {
            waitLists.endPeriod(budget);
            summaries.eachSecond(budget, omitted);
            waitSummaries.eachSecond(budget);
        }
        overflows.eachSecond();
        budget.end();
        long drops = programs.dropped();
        context.lost(FeatureNames.STALLS, drops - reportedDrops);
        reportedDrops = drops;
        if (programs.untracked() > 0) {
            context.degrade(
                    "Cannot record the stalls of every thread: there are more than 32,767, or kernel memory is short. Use fewer threads.");
        }
    }

    /** The stalls in progress have a period of their own, so that they crowd out none that has ended. */
    @Override
    public void chunkEnding() throws BpfException {
        if (programs.followsThreads()) {
            stalls.recordUnfinished(() -> drain(true));
            budget.begin();
            stalls.endPeriod(() -> drain(true));
            summaries.chunkEnding(omitted);
            waitSummaries.chunkEnding();
            // The list must hold the waits that those summaries count.
            drain(true);
            waitLists.endPeriod(budget);
            stacks.forget();
        }
        overflows.eachSecond();
    }
}
