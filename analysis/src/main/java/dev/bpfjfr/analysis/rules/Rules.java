package dev.bpfjfr.analysis.rules;

import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All the rules. */
public final class Rules {
    /** @param cost null unless it is a problem that held requests up */
    public record Finding(
            Rule rule, Verdict verdict, @Nullable RequestCost cost) {}

    public static final List<Rule> ALL = List.of(
            new CpuStarvationRule(),
            new CpuThrottlingRule(),
            new PageFaultRule(),
            new SlowDiskRule(),
            new MemoryReclaimRule(),
            new StoppedRule(),
            new TcpRetransmitRule(),
            new SlowPeerRule(),
            new RoundTripsRule(),
            new NagleRule(),
            new ListenOverflowRule(),
            new FullPipeRule(),
            new ContendedLockRule(),
            new KernelLockRule(),
            new QueuedRequestsRule(),
            new PinnedCarrierRule(),
            new OtherWaitsRule(),
            new StretchedPauseRule(),
            new CostlyProgramRule(),
            new SlowdownAfterLoadRule(),
            new LostEventsRule(),
            new FeaturesOffRule());

    private Rules() {}

    /** With the default limits, worst first. */
    public static List<Finding> judge(Analysis analysis) {
        return ALL.stream()
                .map(rule -> {
                    Verdict verdict = rule.verdict(analysis, Limit.Values.DEFAULT);
                    return new Finding(rule, verdict, verdict.isProblem() ? RequestCost.of(rule, analysis) : null);
                })
                .sorted(Comparator.comparingDouble(finding -> -finding.verdict.badness()))
                .toList();
    }
}
