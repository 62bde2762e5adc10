package dev.bpfjfr.analysis.rules;

import dev.bpfjfr.analysis.explain.Part;
import dev.bpfjfr.analysis.model.Activity;
import dev.bpfjfr.analysis.model.ContainerCounters;
import dev.bpfjfr.analysis.model.Coverage;
import dev.bpfjfr.analysis.model.Measurements.Retransmit;
import dev.bpfjfr.analysis.text.Phrase;
import dev.bpfjfr.analysis.text.Template;
import dev.bpfjfr.protocol.catalog.FeatureNames;
import dev.bpfjfr.protocol.catalog.KernelEvents;
import dev.bpfjfr.protocol.catalog.WaitDetail;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The JVM's connections had to send segments again. */
public final class TcpRetransmitRule extends Rule {

    private static final Limit PER_MINUTE = Limit.number(
            "TcpRetransmits.perMinute",
            "Retransmits per minute",
            "Warn at this many. Inform at a fifth of it. A shorter recording counts as a minute",
            20);

    public TcpRetransmitRule() {
        super("TcpRetransmits", "TCP Retransmits", Topic.STALLS);
    }

    @Override
    public List<Limit> limits() {
        return List.of(PER_MINUTE);
    }

    @Override
    Verdict judge(Analysis analysis, Limit.Values limits) {
        Coverage.BlindSpot blindSpot =
                analysis.coverage().blindSpot(FeatureNames.STALLS, KernelEvents.TCP_RETRANSMIT.name());
        Map<Retransmit, Long> all = analysis.measurements().retransmits();
        if (all.isEmpty()) {
            return blindSpot == null ? Verdict.fine(Template.NO_RETRANSMITS.of()) : Verdict.notApplicable(blindSpot);
        }
        long nanos = analysis.coverage().duration();
        long total = count(all) + analysis.measurements().omittedRetransmits();
        Map<Retransmit, Long> toHost = largestGroup(all, TcpRetransmitRule::host);
        Map<Retransmit, Long> connection =
                largestGroup(toHost, each -> each.localAddress() + " " + each.remoteAddress());
        Retransmit worst = connection.keySet().iterator().next();
        long opening = toHost.entrySet().stream()
                .filter(each -> each.getKey().opening())
                .mapToLong(Map.Entry::getValue)
                .sum();
        return Verdict.of(
                NamespaceCount.perMinute(total, analysis) / PER_MINUTE.in(limits),
                List.of((total > count(all) ? Template.RETRANSMITS_SELECTED : Template.RETRANSMITS)
                        .of(total, nanos, count(toHost), host(worst))),
                List.of(Template.WORST_CONNECTION.of(worst.localAddress(), worst.remoteAddress(), count(connection))),
                List.of(opening * 2 > count(toHost) ? Template.FIX_CONNECTS.of() : Template.FIX_DROPS.of()));
    }

    @Override
    @Nullable
    Verdict judgeCounters(Analysis analysis, Limit.Values limits) {
        NamespaceCount count = NamespaceCount.of(analysis, ContainerCounters.Network::retransmits);
        Phrase finding = Template.NAMESPACE_RETRANSMITS.of(
                count.all(), analysis.coverage().duration());
        return count.all() == 0
                ? NamespaceCount.none(analysis, Template.NO_RETRANSMITS)
                : count.verdict(analysis, PER_MINUTE.in(limits), finding, Template.FIX_DROPS);
    }

    private static Map<Retransmit, Long> largestGroup(Map<Retransmit, Long> counts, Function<Retransmit, String> key) {
        Map<String, Map<Retransmit, Long>> groups = new TreeMap<>();
        counts.forEach((each, count) -> groups.computeIfAbsent(key.apply(each), first -> new HashMap<>())
                .put(each, count));
        return Collections.max(groups.values(), Comparator.comparingLong(TcpRetransmitRule::count));
    }

    private static long count(Map<Retransmit, Long> counts) {
        return counts.values().stream().mapToLong(Long::longValue).sum();
    }

    private static String host(Retransmit retransmit) {
        int port = retransmit.remoteAddress().lastIndexOf(':');
        return port < 0
                ? retransmit.remoteAddress()
                : retransmit.remoteAddress().substring(0, port);
    }

    @Override
    boolean isAbout(Part part, ExplainedRequests.Explained request) {
        return part.activity() instanceof Activity.Stalled wait && wait.detail() == WaitDetail.RETRANSMIT;
    }
}
