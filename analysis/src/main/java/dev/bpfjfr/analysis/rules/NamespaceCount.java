package dev.bpfjfr.analysis.rules;

import dev.bpfjfr.analysis.model.ContainerCounters;
import dev.bpfjfr.analysis.text.Phrase;
import dev.bpfjfr.analysis.text.Template;
import dev.bpfjfr.protocol.catalog.ContainerEvents;
import dev.bpfjfr.protocol.catalog.FeatureNames;
import java.util.List;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * One of the counters of the JVM's network namespace.
 *
 * @param own the part from periods in which no other process had a socket there
 */
record NamespaceCount(long all, long own) {
    private static final double MINUTE_NANOS = 60e9;

    static NamespaceCount of(Analysis analysis, ToLongFunction<ContainerCounters.Network> counter) {
        List<ContainerCounters.Network> periods = analysis.counters().networks();
        return new NamespaceCount(
                periods.stream().mapToLong(counter).sum(),
                periods.stream()
                        .filter(period -> !period.shared())
                        .mapToLong(counter)
                        .sum());
    }

    /** A recording that is shorter counts as a minute. */
    static double perMinute(long count, Analysis analysis) {
        return count / Math.max(1, analysis.coverage().duration() / MINUTE_NANOS);
    }

    /** For a count of zero. Null if that proves nothing. */
    static @Nullable Verdict none(Analysis analysis, Template finding) {
        return analysis.coverage().watchedCounters(FeatureNames.NETWORK_COUNTERS, ContainerEvents.NETWORK.name())
                ? Verdict.fine(finding.of())
                : null;
    }

    /** What may be other processes' is worth telling, but no warning. */
    Verdict verdict(Analysis analysis, double limitPerMinute, Phrase finding, Template solution) {
        return Verdict.of(
                Math.max(
                        perMinute(own, analysis) / limitPerMinute,
                        Math.min(Verdict.NOTABLE, perMinute(all, analysis) / limitPerMinute)),
                own < all ? List.of(finding, Template.NAMESPACE_SHARED.of()) : List.of(finding),
                List.of(),
                List.of(solution.of()));
    }
}
