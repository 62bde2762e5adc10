package dev.bpfjfr.analysis.rules;

import dev.bpfjfr.analysis.RecordingException;
import dev.bpfjfr.analysis.event.EventSource;
import dev.bpfjfr.analysis.explain.Explainer;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.analysis.model.ContainerCounters;
import dev.bpfjfr.analysis.model.Coverage;
import dev.bpfjfr.analysis.model.Measurements;
import dev.bpfjfr.analysis.model.RecordingModel;
import dev.bpfjfr.analysis.model.RecordingSummary;
import dev.bpfjfr.analysis.model.Segment;
import dev.bpfjfr.analysis.model.SegmentModels;
import dev.bpfjfr.analysis.model.StallSums;
import dev.bpfjfr.analysis.model.StallTime;
import dev.bpfjfr.analysis.model.Stops;
import dev.bpfjfr.analysis.model.WaitSums;
import dev.bpfjfr.analysis.programs.ProgramCatalog;
import dev.bpfjfr.protocol.catalog.StallCause;
import java.util.ArrayList;
import java.util.List;

/**
 * All that the rules judge by. A first pass over the recording chooses what is worth explaining. A second goes through it a
 * segment at a time, explains that, and adds the rest up, so the memory that is needed does not grow with the recording.
 */
public final class Analysis {
    /** Collects more from the second pass than the rules need. */
    public interface Visitor {
        /** Segments come in order. It must not keep the model. */
        void visit(RecordingModel model, Explainer explainer) throws RecordingException;
    }

    private final RecordingSummary summary;
    private final StallSums stalls = new StallSums();
    private final StallSums slowPeers = new StallSums();
    private final WaitSums waits = new WaitSums();
    private final Stops stops = new Stops();
    private final Stretches stretches = new Stretches();
    private final Contention.Finder contention = new Contention.Finder();
    private final CpuDemand demand;
    private final ExplainedRequests requests;
    private boolean hasVirtualThreads;
    private List<StallTime> stallTime = List.of();
    private List<StallTime> waitTime = List.of();

    private Analysis(RecordingSummary summary) {
        this.summary = summary;
        demand = new CpuDemand(summary);
        requests = new ExplainedRequests(summary.chosen());
    }

    public static Analysis of(EventSource source) throws RecordingException {
        return of(
                source,
                RecordingSummary.of(source, Interval.Span.ALWAYS),
                Segment.BYTES,
                List.of(),
                (model, explainer) -> {});
    }

    /** @param wanted what the visitor is going to explain */
    public static Analysis of(
            EventSource source,
            RecordingSummary summary,
            long segmentBytes,
            List<? extends Interval> wanted,
            Visitor visitor)
            throws RecordingException {
        Analysis analysis = new Analysis(summary);
        List<Interval> whole = new ArrayList<>(wanted);
        whole.addAll(analysis.requests.wanted());
        whole.addAll(summary.longestLockWaits());
        try (SegmentModels models = new SegmentModels(
                source, summary, Segment.split(source.extents(), segmentBytes, summary.window(), whole))) {
            while (models.hasNext()) {
                analysis.add(models.next(), visitor);
            }
        }
        analysis.stallTime = analysis.stalls.all();
        analysis.waitTime = analysis.waits.all(summary.coverage().end());
        return analysis;
    }

    private void add(RecordingModel model, Visitor visitor) throws RecordingException {
        Explainer explainer = new Explainer(model);
        Listeners listeners = new Listeners(model);
        List<StallTime> owned = model.ownedStallTime();
        for (StallTime time : owned) {
            stalls.add(time, model.segment().owned());
            if (SlowPeerRule.isSlowWaitForPeer(time) && !listeners.onlyListened(time)) {
                slowPeers.add(time, model.segment().owned());
            }
        }
        demand.add(model, owned);
        waits.add(model);
        stops.add(model);
        stretches.add(model);
        contention.add(model, explainer);
        requests.add(model, explainer);
        hasVirtualThreads |= !model.virtualThreads().isEmpty();
        visitor.visit(model, explainer);
    }

    public RecordingSummary summary() {
        return summary;
    }

    public Coverage coverage() {
        return summary.coverage();
    }

    public Measurements measurements() {
        return summary.measurements();
    }

    public ProgramCatalog programs() {
        return summary.programs();
    }

    ContainerCounters counters() {
        return summary.counters();
    }

    /** The longest stall of each kind, and totals of the others and of those that were omitted. Waits for work are left out. */
    public List<StallTime> stallTime() {
        return stallTime;
    }

    List<StallTime> stallTime(StallCause cause) {
        return stallTime.stream().filter(time -> time.cause() == cause).toList();
    }

    /** The totals of all waits by kind, however short they were. Waits for work are left out. */
    public List<StallTime> waitTime() {
        return waitTime;
    }

    List<StallTime> slowWaitsForPeers() {
        return slowPeers.all();
    }

    public Stops stops() {
        return stops;
    }

    public Stretches pauses() {
        return stretches;
    }

    /** Most time first. */
    List<Contention> contention() {
        return contention.found();
    }

    CpuDemand cpuDemand() {
        return demand;
    }

    ExplainedRequests requests() {
        return requests;
    }

    public boolean hasVirtualThreads() {
        return hasVirtualThreads;
    }
}
