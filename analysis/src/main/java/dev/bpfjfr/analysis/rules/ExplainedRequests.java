package dev.bpfjfr.analysis.rules;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.explain.Breakdown;
import dev.bpfjfr.analysis.explain.Explainer;
import dev.bpfjfr.analysis.explain.Part;
import dev.bpfjfr.analysis.model.ChosenRequests;
import dev.bpfjfr.analysis.model.PrioritySample;
import dev.bpfjfr.analysis.model.RecordingModel;
import dev.bpfjfr.analysis.model.Request;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The breakdowns of the slowest requests, and of the sample that stands for all. */
final class ExplainedRequests {
    /** @param peers those of the threads that it waited for which serve the same requests */
    record Explained(Request request, Breakdown breakdown, Set<RecordedThread> peers) {
        /** Whether the awaited thread was serving another request, and so held a lock or a pool. */
        boolean waitedForPeer(Part part) {
            return part.awaited() != null && peers.contains(part.awaited().thread());
        }
    }

    /** @param weight how many requests like it it stands for */
    record Sampled(Explained explained, double weight) {}

    private final List<Request> slowest;
    private final List<PrioritySample.Kept<Request>> sample;
    private final IdentityHashMap<Request, Explained> explained = new IdentityHashMap<>();

    ExplainedRequests(ChosenRequests chosen) {
        slowest = chosen.slowest();
        sample = chosen.sample();
    }

    List<Request> wanted() {
        return Stream.concat(slowest.stream(), sample.stream().map(PrioritySample.Kept::value))
                .toList();
    }

    void add(RecordingModel model, Explainer explainer) {
        for (Request request : wanted()) {
            if (model.owns(request) && !explained.containsKey(request)) {
                Breakdown breakdown = explainer.explain(request);
                Set<RecordedThread> peers = new HashSet<>();
                addAwaited(breakdown.parts(), peers);
                peers.removeIf(thread -> !model.requests().areServedByBoth(request.thread(), thread));
                explained.put(request, new Explained(request, breakdown, peers));
            }
        }
    }

    private static void addAwaited(List<Part> parts, Set<RecordedThread> threads) {
        for (Part part : parts) {
            if (part.awaited() != null) {
                threads.add(part.awaited().thread());
            }
            addAwaited(part.parts(), threads);
        }
    }

    /** Longest first. */
    List<Explained> slowest() {
        return slowest.stream()
                .map(request -> requireNonNull(explained.get(request)))
                .toList();
    }

    List<Sampled> sample() {
        return sample.stream()
                .map(each -> new Sampled(
                        requireNonNull(explained.get(each.value())),
                        (double) each.weight() / each.value().nanos()))
                .toList();
    }
}
