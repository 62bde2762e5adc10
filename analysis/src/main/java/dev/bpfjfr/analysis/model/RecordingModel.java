package dev.bpfjfr.analysis.model;

import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.event.EventSink;
import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.analysis.programs.ProgramCatalog;
import dev.bpfjfr.protocol.catalog.StallCause;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** What the analysis keeps of a recording. It holds no event, does not change, and any thread may read it. */
public final class RecordingModel {
    /** Takes in the events. It must be given no more after {@link #build}. */
    public static final class Builder implements EventSink {
        private final Coverage coverage = new Coverage();
        private final Stalls stalls = new Stalls();
        private final Pauses.Builder pauses = new Pauses.Builder();
        private final ThreadIntervals threads = new ThreadIntervals();
        private final Measurements measurements = new Measurements();
        private final ProgramCatalog programs = new ProgramCatalog();
        private final WaitTotals waitTotals = new WaitTotals();
        private final ListedWaits listedWaits = new ListedWaits();
        private final Samples samples = new Samples();
        private final SampledWaits sampledWaits = new SampledWaits();
        private final Requests requests = new Requests();
        private final RequestTotals requestTotals = new RequestTotals();
        private final VirtualThreads virtualThreads = new VirtualThreads();
        private final ContainerCounters counters = new ContainerCounters();
        private final PauseEstimates pauseEstimates = new PauseEstimates();
        private final EventSink all = coverage.and(stalls)
                .and(pauses)
                .and(threads)
                .and(measurements)
                .and(programs)
                .and(waitTotals)
                .and(listedWaits)
                .and(samples)
                .and(sampledWaits)
                .and(requests)
                .and(requestTotals)
                .and(virtualThreads)
                .and(counters)
                .and(pauseEstimates);

        @Override
        public Consumer<Event> forType(String type) {
            return all.forType(type);
        }

        public RecordingModel build() {
            return new RecordingModel(this);
        }
    }

    private final Coverage coverage;
    private final Map<StallCause, List<Stall>> stalls;
    private final List<OmittedStalls> omitted;
    private final Pauses pauses;
    private final ThreadIntervals threads;
    private final Measurements measurements;
    private final ProgramCatalog programs;
    private final WaitTotals waitTotals;
    private final ThreadWaits listedWaits;
    private final VirtualThreads virtualThreads;
    private final RequestTotals requestTotals;
    private final Samples samples;
    private final SampledWaits sampledWaits;
    private final Requests requests;
    private final ContainerCounters counters;
    private final ByThread<Stall> stallsByThread = new ByThread<>();

    private RecordingModel(Builder read) {
        coverage = read.coverage;
        stalls = read.stalls.build();
        omitted = read.stalls.omitted();
        counters = read.counters.build();
        pauses = read.pauses.build(stalls(), read.pauseEstimates, counters);
        threads = read.threads;
        measurements = read.measurements;
        programs = read.programs;
        waitTotals = read.waitTotals.build(new Interval.Span(coverage.start(), coverage.end()));
        virtualThreads = read.virtualThreads.build(read.threads, read.samples);
        listedWaits = new ThreadWaits(read.listedWaits.build(), virtualThreads, waitTotals);
        requestTotals = read.requestTotals;
        samples = read.samples;
        sampledWaits = read.sampledWaits;
        requests = read.requests;
        stalls().forEach(stall -> {
            stallsByThread.add(stall.thread(), stall);
            String mounted = stall.details().virtualThread();
            if (mounted != null && mounted.matches("(?s).*#\\d{1,18}")) {
                long id = Long.parseLong(mounted.substring(mounted.lastIndexOf('#') + 1));
                stallsByThread.add(RecordedThread.ofJava(id, null, true), stall);
            }
        });
    }

    public Coverage coverage() {
        return coverage;
    }

    /** By cause, and then in order of their start. Waits for work are included. */
    public Stream<Stall> stalls() {
        return stalls.values().stream().flatMap(List::stream);
    }

    /** In order of their start. Waits for work are included. */
    public List<Stall> stalls(StallCause cause) {
        return Collections.unmodifiableList(stalls.getOrDefault(cause, List.of()));
    }

    /** Those that overlap an interval. A virtual thread has those of its carriers that name it. */
    public List<Stall> stalls(RecordedThread thread, Interval during) {
        return stallsByThread.during(thread, during);
    }

    /** Every stall, and the totals of those that were omitted. Waits for work are left out. */
    public List<StallTime> stallTime() {
        return Stream.<StallTime>concat(stalls(), omitted.stream())
                .filter(time -> !time.idle())
                .toList();
    }

    /** The totals of all waits by kind, however short they were. Waits for work are left out. */
    public List<StallTime> waitTime() {
        return waitTotals.overall().stream().filter(total -> !total.idle()).toList();
    }

    public WaitTotals waitTotals() {
        return waitTotals;
    }

    public VirtualThreads virtualThreads() {
        return virtualThreads;
    }

    public RequestTotals requestTotals() {
        return requestTotals;
    }

    public ThreadWaits listedWaits() {
        return listedWaits;
    }

    public Samples samples() {
        return samples;
    }

    public SampledWaits sampledWaits() {
        return sampledWaits;
    }

    public Requests requests() {
        return requests;
    }

    /** What the throttle left out. Waits for work are included. */
    public List<OmittedStalls> omittedStalls() {
        return omitted;
    }

    /** Whether the throttle left stalls out of a period that overlaps that time. */
    public boolean hasOmittedAround(Interval time) {
        return omitted.stream().anyMatch(total -> time.overlaps(total.period()));
    }

    /** All of a cause's time: its stalls, and the totals of those that were omitted. */
    public List<StallTime> stallTime(StallCause cause) {
        return Stream.<StallTime>concat(
                        stalls(cause).stream(), omitted.stream().filter(total -> total.cause() == cause))
                .toList();
    }

    public Pauses pauses() {
        return pauses;
    }

    public ThreadIntervals threads() {
        return threads;
    }

    public Measurements measurements() {
        return measurements;
    }

    public ProgramCatalog programs() {
        return programs;
    }

    public ContainerCounters counters() {
        return counters;
    }
}
