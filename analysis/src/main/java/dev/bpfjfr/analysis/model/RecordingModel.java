package dev.bpfjfr.analysis.model;

import dev.bpfjfr.analysis.RecordingException;
import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.event.EventSink;
import dev.bpfjfr.analysis.event.EventSource;
import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.analysis.interval.IntervalIndex;
import dev.bpfjfr.protocol.catalog.StallCause;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What each thread did in one segment of a recording. It holds no event, and does not change. */
public final class RecordingModel {
    /** Takes in the events. It must be given no more after {@link #build}. */
    public static final class Builder implements EventSink {
        private final RecordingSummary summary;
        private final Segment segment;
        private final Stalls stalls = new Stalls();
        private final Pauses.Builder pauses = new Pauses.Builder();
        private final ThreadIntervals threads = new ThreadIntervals();
        private final WaitTotals waitTotals = new WaitTotals();
        private final ListedWaits listedWaits = new ListedWaits();
        private final Samples samples = new Samples();
        private final SampledWaits sampledWaits = new SampledWaits();
        private final Requests requests = new Requests();
        private final VirtualThreads virtualThreads;
        private final PauseEstimates pauseEstimates = new PauseEstimates();
        private final EventSink all;

        public Builder(RecordingSummary summary, Segment segment) {
            this.summary = summary;
            this.segment = segment;
            virtualThreads = new VirtualThreads(segment.loaded());
            all = stalls.and(pauses)
                    .and(threads)
                    .and(waitTotals)
                    .and(listedWaits)
                    .and(samples)
                    .and(sampledWaits)
                    .and(requests)
                    .and(pauseEstimates)
                    .when(segment.loaded()::touches)
                    .and(virtualThreads);
        }

        @Override
        public Consumer<Event> forType(String type) {
            return all.forType(type);
        }

        public RecordingModel build() {
            return new RecordingModel(this);
        }
    }

    private static final Pattern THREAD_ID = Pattern.compile("#(\\d{1,18})\\z");

    private final RecordingSummary summary;
    private final Segment segment;
    private final Map<StallCause, List<Stall>> stalls;
    private final List<OmittedStalls> omitted;
    private final IntervalIndex<OmittedStalls.Period> omittedPeriods;
    private final Pauses pauses;
    private final ThreadIntervals threads;
    private final WaitTotals waitTotals;
    private final ThreadWaits listedWaits;
    private final VirtualThreads virtualThreads;
    private final Samples samples;
    private final SampledWaits sampledWaits;
    private final Requests requests;
    private final ByThread<Stall> stallsByThread = new ByThread<>();

    private RecordingModel(Builder read) {
        summary = read.summary;
        segment = read.segment;
        stalls = read.stalls.build();
        omitted = read.stalls.omitted();
        omittedPeriods = new IntervalIndex<>(
                omitted.stream().map(OmittedStalls::period).distinct().toList());
        pauses = read.pauses.build(stalls(), read.pauseEstimates, summary.counters());
        threads = read.threads;
        waitTotals = read.waitTotals.build(summary.coverage(), this::owns);
        virtualThreads = read.virtualThreads.build(read.threads, read.samples);
        listedWaits = new ThreadWaits(read.listedWaits.build(), virtualThreads, waitTotals);
        samples = read.samples;
        sampledWaits = read.sampledWaits;
        requests = read.requests;
        stalls().forEach(stall -> {
            stallsByThread.add(stall.thread(), stall);
            RecordedThread mounted = mountedIn(stall);
            if (mounted != null) {
                stallsByThread.add(mounted, stall);
            }
        });
    }

    public static RecordingModel of(EventSource source, RecordingSummary summary, Segment segment)
            throws RecordingException {
        Builder builder = new Builder(summary, segment);
        source.read(segment.loaded(), builder);
        return builder.build();
    }

    /** The virtual thread that a carrier's stall names. */
    public static @Nullable RecordedThread mountedIn(Stall stall) {
        String mounted = stall.details().virtualThread();
        Matcher id = mounted == null ? null : THREAD_ID.matcher(mounted);
        return id != null && id.find() ? RecordedThread.ofJava(Long.parseLong(id.group(1)), null, true) : null;
    }

    public Segment segment() {
        return segment;
    }

    /** Whether an event is to be counted in this segment, and so in no other. */
    public boolean owns(Interval event) {
        return Segment.owns(segment.owned(), summary.window(), event);
    }

    public RecordingSummary summary() {
        return summary;
    }

    public Coverage coverage() {
        return summary.coverage();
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

    /**
     * The stalls that overlap the owned time, cut to the window, and the totals of omitted ones. Waits for work are left out.
     */
    public List<StallTime> ownedStallTime() {
        Interval window = summary.window();
        return Stream.<StallTime>concat(
                        stalls().filter(stall -> stall.touches(window))
                                .map(stall -> stall.within(window))
                                .filter(stall -> stall.overlaps(segment.owned())
                                        || segment.owned().contains(stall.start())),
                        omitted.stream()
                                .filter(total -> owns(total.period())
                                        && window.contains(total.period().middle())))
                .filter(time -> !time.idle())
                .toList();
    }

    /** Those of which anything is known. */
    public Set<RecordedThread> allThreads() {
        Set<RecordedThread> all = new LinkedHashSet<>(requests.spans().keySet());
        virtualThreads.threads().forEach(all::add);
        all.addAll(threads.periods().keySet());
        all.addAll(threads.waits().keySet());
        all.addAll(stallsByThread.all().keySet());
        return all;
    }

    public WaitTotals waitTotals() {
        return waitTotals;
    }

    public VirtualThreads virtualThreads() {
        return virtualThreads;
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

    /** Whether the throttle left stalls out of a period that overlaps that time. */
    public boolean hasOmittedAround(Interval time) {
        return !omittedPeriods.during(time).isEmpty();
    }

    public Pauses pauses() {
        return pauses;
    }

    public ThreadIntervals threads() {
        return threads;
    }

    public Measurements measurements() {
        return summary.measurements();
    }

    public ContainerCounters counters() {
        return summary.counters();
    }
}
