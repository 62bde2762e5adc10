package dev.bpfjfr.collector.stalls;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.bpfjfr.collector.core.FeatureContext;
import dev.bpfjfr.collector.core.Output;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.bpf.MapAccess;
import dev.bpfjfr.protocol.catalog.StallCause;
import dev.bpfjfr.protocol.messages.Throttle;
import java.nio.ByteBuffer;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Puts each stall into the recording once: as an event, or in a total if the throttle leaves it out. */
final class StallRecorder implements StallSelection.Outcome {
    interface Drain {
        void run() throws BpfException;
    }

    private final StallPrograms programs;
    private final Throttle throttle;
    private final WritingBudget budget;
    private final int jvmPid;
    private final StallDecoder decoder;
    private final StallWriter writer;
    private final OmittedStalls omitted;
    private final MapAccess omittedInKernel;
    private final OmittedWriter omittedWriter;
    private final StallSelection selection;
    private final EmittedRanges emitted = new EmittedRanges();
    private long periodBegan = System.nanoTime();

    StallRecorder(
            StallPrograms programs,
            Duration threshold,
            Throttle throttle,
            WritingBudget budget,
            KernelStacks stacks,
            OmittedWriter omittedWriter,
            FeatureContext context)
            throws BpfException {
        this.programs = programs;
        this.throttle = throttle;
        this.budget = budget;
        this.omittedWriter = omittedWriter;
        jvmPid = context.tracee().localPid();
        decoder = new StallDecoder(programs.types(), programs.waitLayout(), jvmPid);
        writer = new StallWriter(threshold, stacks, context);
        omitted = new OmittedStalls(programs.types(), decoder, writer);
        omittedInKernel = programs.map("omitted").entries();
        selection = new StallSelection(decoder.bytes(), throttle.perSecond(), budget::allowsStall, this);
    }

    /** Tells the kernel the recordings' settings, and returns whether they are a reason to hook the scheduler. */
    boolean applySettings() {
        boolean wanted = false;
        for (StallCause cause : StallCause.values()) {
            Output output = writer.output(cause);
            programs.setThreshold(cause, output.isEnabled() ? output.threshold() : Long.MAX_VALUE);
            // Settings files that turn stalls off may be older than kernel.Stopped.
            wanted |= output.isEnabled() && cause != StallCause.STOPPED;
        }
        setAllowances();
        return wanted;
    }

    private void setAllowances() {
        for (StallCause cause : StallCause.values()) {
            programs.setAllowance(cause, isThrottled(cause) ? selection.maxCount() : Throttle.UNLIMITED);
        }
    }

    private boolean isThrottled(StallCause cause) {
        return throttle.limit(writer.output(cause).thresholdIsSet()) != Throttle.UNLIMITED;
    }

    /** Takes a {@code struct stall}. */
    void record(ByteBuffer data, int base) throws BpfException {
        StallCause cause = decoder.cause(data, base);
        long nanos = decoder.nanos(data, base);
        Stall decoded = null;
        // A stop is a stall of every thread. The first thread's events are all kept, so that no stop goes missing.
        boolean standsForStop = cause == StallCause.STOPPED && decoder.tid(data, base) == jvmPid;
        if (standsForStop
                || !isThrottled(cause)
                || decoder.mayBeOverHigh(data, base)
                || emitted.mayRepeat(decoder.tid(data, base), decoder.start(data, base))) {
            Stall whole = writer.withTrueCause(decoder.decode(data, base));
            cause = whole.cause();
            Output output = writer.output(cause);
            // The kernel could not know which of two causes' settings apply.
            boolean unwanted = decoder.mayBeOverHigh(data, base) && (!output.isEnabled() || nanos < output.threshold());
            decoded = unwanted ? null : emitted.remainder(whole);
            if (decoded == null) {
                return;
            } else if (standsForStop || !isThrottled(cause)) {
                writer.write(decoded);
                return;
            }
        }
        selection.offer(data, base, nanos, decoded);
    }

    @Override
    public int write(ByteBuffer record, @Nullable Stall decoded) throws BpfException {
        return writer.write(decoded == null ? decoder.decode(record, 0) : decoded);
    }

    @Override
    public void omit(ByteBuffer record, int base, @Nullable Stall decoded) {
        omitted.add(record, base, decoded);
    }

    void threadEnded(int tid) {
        emitted.threadEnded(tid);
    }

    /** @param drain hands over the ring's records */
    void endPeriod(Drain drain) throws BpfException {
        int period = programs.beginPeriod();
        long began = periodBegan;
        periodBegan = System.nanoTime();
        // A poller that gets no CPU has long periods, whose many stalls are no flood.
        double seconds = Math.max(1, (periodBegan - began) / 1e9);
        drain.run();
        omitted.addFrom(omittedInKernel, period);
        budget.judgePeriod(throttle.perSecond(), (selection.count() + omitted.count()) / seconds);
        selection.endPeriod(budget.candidates(throttle.perSecond()));
        setAllowances();
        omittedWriter.endPeriod();
        for (OmittedStalls.Total total : omitted.endPeriod()) {
            omittedWriter.write(total);
        }
        emitted.settle();
    }

    /** Takes the stalls in progress, as far as they have come. */
    void recordUnfinished(Drain drain) throws BpfException {
        ByteBuffer records = ByteBuffer.wrap(programs.unfinished()).order(LITTLE_ENDIAN);
        for (int at = 0; at < records.limit(); at += decoder.bytes()) {
            emitted.track(decoder.tid(records, at));
        }
        // A stall that ended before the iterator came to it is in the ring by now, and must be taken first.
        drain.run();
        for (int at = 0; at < records.limit(); at += decoder.bytes()) {
            record(records, at);
        }
    }
}
