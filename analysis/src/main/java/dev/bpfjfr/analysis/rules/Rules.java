package dev.bpfjfr.analysis.rules;

import dev.bpfjfr.analysis.model.RecordingModel;
import java.util.Comparator;
import java.util.List;

/** All the rules. */
public final class Rules {
    public record Finding(Rule rule, Verdict verdict) {}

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
    public static List<Finding> judge(RecordingModel model) {
        return ALL.stream()
                .map(rule -> new Finding(rule, rule.verdict(model, Limit.Values.DEFAULT)))
                .sorted(Comparator.comparingDouble(finding -> -finding.verdict.badness()))
                .toList();
    }
}
