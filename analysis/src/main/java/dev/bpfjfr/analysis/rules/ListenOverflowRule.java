package dev.bpfjfr.analysis.rules;

import dev.bpfjfr.analysis.model.ContainerCounters;
import dev.bpfjfr.analysis.model.Coverage;
import dev.bpfjfr.analysis.model.Measurements;
import dev.bpfjfr.analysis.text.Template;
import dev.bpfjfr.protocol.catalog.FeatureNames;
import dev.bpfjfr.protocol.catalog.WaitEvents;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Clients connected faster than the JVM accepted them. Each that was dropped tried again a second or more later. */
public final class ListenOverflowRule extends Rule {

    private static final Limit PER_MINUTE = Limit.number(
            "ListenOverflow.perMinute",
            "Dropped attempts per minute",
            "Warn at this many. Inform at a fifth of it, and of any. A shorter recording counts as a minute",
            2);

    public ListenOverflowRule() {
        super("ListenOverflow", "Listen Backlog Overflow", Topic.REQUESTS);
    }

    @Override
    public List<Limit> limits() {
        return List.of(PER_MINUTE);
    }

    @Override
    Verdict judge(Analysis analysis, Limit.Values limits) {
        List<Measurements.Overflow> all = analysis.measurements().overflows();
        if (all.isEmpty()) {
            Coverage.BlindSpot blindSpot =
                    analysis.coverage().blindSpot(FeatureNames.STALLS, WaitEvents.LISTEN_OVERFLOW.name());
            return blindSpot == null ? Verdict.fine(Template.NO_OVERFLOWS.of()) : Verdict.notApplicable(blindSpot);
        }
        List<Measurements.Overflow> worst = Collections.max(
                all.stream()
                        .collect(Collectors.groupingBy(
                                Measurements.Overflow::address, TreeMap::new, Collectors.toList()))
                        .values(),
                Comparator.comparingLong(ListenOverflowRule::count));
        Measurements.Overflow peak = Collections.max(worst, Comparator.comparingLong(Measurements.Overflow::count));
        return Verdict.of(
                Math.max(Verdict.NOTABLE, NamespaceCount.perMinute(count(all), analysis) / PER_MINUTE.in(limits)),
                List.of((peak.backlog() == 0 ? Template.OVERFLOWS_ON : Template.OVERFLOWS)
                        .of(count(all), count(worst), peak.address(), peak.backlog())),
                List.of(Template.WORST_OVERFLOW.of(peak.count(), peak.end())),
                List.of(Template.FIX_BACKLOG.of()));
    }

    @Override
    @Nullable
    Verdict judgeCounters(Analysis analysis, Limit.Values limits) {
        NamespaceCount count = NamespaceCount.of(analysis, ContainerCounters.Network::overflows);
        return count.all() == 0
                ? NamespaceCount.none(analysis, Template.NO_OVERFLOWS)
                : count.verdict(
                        analysis,
                        PER_MINUTE.in(limits),
                        Template.NAMESPACE_OVERFLOWS.of(count.all()),
                        Template.FIX_BACKLOG);
    }

    private static long count(List<Measurements.Overflow> overflows) {
        return overflows.stream().mapToLong(Measurements.Overflow::count).sum();
    }

    /** The server never sees the attempt that it dropped. */
    @Override
    public boolean showsInRequests() {
        return false;
    }
}
