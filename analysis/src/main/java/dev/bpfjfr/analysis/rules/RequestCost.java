package dev.bpfjfr.analysis.rules;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.analysis.explain.Breakdown;
import dev.bpfjfr.analysis.explain.Part;
import dev.bpfjfr.analysis.explain.PartPhrases;
import dev.bpfjfr.analysis.model.Activity;
import dev.bpfjfr.analysis.text.Phrase;
import dev.bpfjfr.analysis.text.Template;
import dev.bpfjfr.protocol.catalog.CauseId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The time of all recorded requests that a rule's kind of wait took, be it their own or that of a thread they waited for. It is
 * an estimate from a sample, if there are more than a few hundred.
 *
 * @param share of the time of all requests
 * @param name of the requests that lost the most
 * @param doing what those lost the most to
 */
public record RequestCost(long nanos, double share, String name, Phrase doing) {
    /** Null if it took none. */
    static @Nullable RequestCost of(Rule rule, Analysis analysis) {
        return of(rule::isAbout, analysis);
    }

    /** No rule is about the pauses themselves, since they are no doing of the kernel's. Null if they took none. */
    public static @Nullable RequestCost ofPauses(Analysis analysis) {
        return of((part, request) -> part.cause().equals(CauseId.PAUSE), analysis);
    }

    private static @Nullable RequestCost of(BiPredicate<Part, ExplainedRequests.Explained> counts, Analysis analysis) {
        Map<String, Double> byName = new TreeMap<>();
        Map<String, List<Part>> parts = new HashMap<>();
        double all = 0;
        for (ExplainedRequests.Sampled sampled : analysis.requests().sample()) {
            ExplainedRequests.Explained request = sampled.explained();
            String name = request.request().name();
            all += sampled.weight() * request.request().nanos();
            SlowRequests.find(request.breakdown().parts(), part -> counts.test(part, request), part -> true)
                    .forEach(part -> {
                        byName.merge(name, sampled.weight() * part.nanos(), Double::sum);
                        parts.computeIfAbsent(name, first -> new ArrayList<>()).add(part);
                    });
        }
        if (byName.isEmpty()) {
            return null;
        }
        String worst =
                Collections.max(byName.entrySet(), Map.Entry.comparingByValue()).getKey();
        double nanos = byName.values().stream().mapToDouble(Double::doubleValue).sum();
        // Quick requests have no events, and are only in the totals.
        long counted = analysis.summary().requestTotals().all().stream()
                .mapToLong(named -> named.durations().nanos())
                .sum();
        List<Part> ofWorst = requireNonNull(parts.get(worst));
        Part largest = requireNonNull(Breakdown.main(ofWorst));
        int having = (int) ofWorst.stream()
                .filter(part -> Objects.equals(
                        part.activity().subject(), largest.activity().subject()))
                .count();
        Phrase doing = PartPhrases.withReason(largest, having);
        return new RequestCost(
                (long) nanos,
                nanos / Math.max(all, (double) counted),
                worst,
                largest.activity() instanceof Activity.AwaitingThread ? Template.IN_PAUSE_WITH.of(doing) : doing);
    }
}
