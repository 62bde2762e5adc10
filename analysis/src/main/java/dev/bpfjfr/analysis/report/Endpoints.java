package dev.bpfjfr.analysis.report;

import dev.bpfjfr.analysis.explain.Breakdown;
import dev.bpfjfr.analysis.explain.Explainer;
import dev.bpfjfr.analysis.explain.Part;
import dev.bpfjfr.analysis.explain.PartPhrases;
import dev.bpfjfr.analysis.model.RecordingModel;
import dev.bpfjfr.analysis.model.RecordingSummary;
import dev.bpfjfr.analysis.model.Request;
import dev.bpfjfr.analysis.model.RequestTotals;
import dev.bpfjfr.analysis.rules.Analysis;
import dev.bpfjfr.analysis.text.English;
import dev.bpfjfr.analysis.text.Template;
import java.util.Comparator;
import java.util.List;

/** The requests of each name, and what the slowest of them spent their time on. */
public final class Endpoints implements Analysis.Visitor {
    /** The requests of one name. */
    public static final class Endpoint {
        private final RequestTotals.Named totals;
        private final List<Request> slow;
        private final long p99;
        private List<Part> parts = List.of();

        private Endpoint(RequestTotals.Named totals, List<Request> slow) {
            this.totals = totals;
            this.slow = slow;
            p99 = totals.durations().percentile(99);
        }

        public String name() {
            return totals.name();
        }

        public long count() {
            return totals.durations().count();
        }

        public long p50() {
            return totals.durations().percentile(50);
        }

        public long p99() {
            return p99;
        }

        /** Longest first. */
        public List<Request> slow() {
            return slow;
        }

        long slowNanos() {
            return slow.stream().mapToLong(Request::nanos).sum();
        }

        /** Those of the slow ones, added up, longest first. */
        public List<Part> parts() {
            return parts;
        }

        public String mainCause() {
            Part main = Breakdown.main(parts);
            return English.of(
                    main == null
                            ? Template.NO_SLOW_REQUEST.of()
                            : Template.MAIN_CAUSE.of(
                                    (double) main.nanos() / slowNanos(), PartPhrases.withReason(main, slow.size())));
        }
    }

    private final List<Endpoint> slowest;
    private final int count;

    /** @param limit how many of the slowest are explained */
    Endpoints(RecordingSummary summary, int limit) {
        List<RequestTotals.Named> all = summary.requestTotals().allOrOthers();
        count = all.size();
        slowest = all.stream()
                .map(named -> new Endpoint(named, summary.chosen().slowest(named.name())))
                .sorted(Comparator.comparingLong(endpoint -> -endpoint.p99))
                .limit(limit)
                .toList();
    }

    List<Request> wanted() {
        return slowest.stream().flatMap(endpoint -> endpoint.slow.stream()).toList();
    }

    @Override
    public void visit(RecordingModel model, Explainer explainer) {
        for (Endpoint endpoint : slowest) {
            List<Part> more = endpoint.slow.stream()
                    .filter(model::owns)
                    .flatMap(request -> explainer.explain(request).parts().stream())
                    .toList();
            endpoint.parts = more.isEmpty() ? endpoint.parts : Breakdown.sum(endpoint.parts, more);
        }
    }

    /** By their 99th percentile. */
    public List<Endpoint> slowest() {
        return slowest;
    }

    /** With those beyond the limit. */
    public int count() {
        return count;
    }
}
