package dev.bpfjfr.analysis.model;

import dev.bpfjfr.analysis.RecordingException;
import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.event.EventSink;
import dev.bpfjfr.analysis.event.EventSource;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.analysis.programs.ProgramCatalog;
import dev.bpfjfr.protocol.catalog.Catalog;
import dev.bpfjfr.protocol.catalog.CauseId;
import java.util.List;
import java.util.function.Consumer;

/**
 * What a first pass keeps of a whole recording: what the agent was looking for, totals, and the requests that are worth
 * explaining. It stays small however long the recording is.
 */
public final class RecordingSummary implements EventSink {
    private static final int LONGEST_LOCK_WAITS = 100;

    private final Interval window;
    private final Coverage coverage;
    private final Measurements measurements = new Measurements();
    private final ProgramCatalog programs = new ProgramCatalog();
    private final ContainerCounters counters = new ContainerCounters();
    private final RequestTotals requestTotals;
    private final ChosenRequests chosen = new ChosenRequests();
    private final Largest<Interval> lockWaits = new Largest<>(LONGEST_LOCK_WAITS);

    /** @param window the time to judge */
    public RecordingSummary(Interval window) {
        this.window = window;
        coverage = new Coverage(window);
        requestTotals = new RequestTotals(!window.equals(Interval.Span.ALWAYS));
    }

    public static RecordingSummary of(EventSource source, Interval window) throws RecordingException {
        RecordingSummary summary = new RecordingSummary(window);
        source.read(summary);
        return summary;
    }

    @Override
    public Consumer<Event> forType(String type) {
        // These say what the JVM and the host were like, and are written only now and then.
        boolean describes = Measurements.describesJvm(type) || ProgramCatalog.describesPrograms(type);
        // A total over a period belongs to the side of the window's edge that has most of it.
        boolean isTotal = Catalog.isAgentType(type) && !Requests.isRequestType(type);
        EventSink totals = measurements
                .and(programs)
                .and(counters)
                .and(requestTotals)
                .and(chosen)
                .and(this::lockWaits);
        return coverage.and(
                        describes || window.equals(Interval.Span.ALWAYS)
                                ? totals
                                : totals.when(event -> isTotal
                                        ? window.contains(event.middle())
                                        : Segment.owns(window, window, event)))
                .forType(type);
    }

    private Consumer<Event> lockWaits(String type) {
        JvmWait kind = JvmWait.ofType(type);
        return kind != JvmWait.MONITOR_ENTER && kind != JvmWait.PARK
                ? IGNORE
                : event -> {
                    if (lockWaits.admits(event.duration())
                            && kind.activityOf(event).cause().equals(CauseId.LOCK)) {
                        lockWaits.add(event.duration(), new Interval.Span(event.start(), event.end()));
                    }
                };
    }

    public Interval window() {
        return window;
    }

    public Coverage coverage() {
        return coverage;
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

    public RequestTotals requestTotals() {
        return requestTotals;
    }

    public ChosenRequests chosen() {
        return chosen;
    }

    public List<Interval> longestLockWaits() {
        return lockWaits.all();
    }
}
