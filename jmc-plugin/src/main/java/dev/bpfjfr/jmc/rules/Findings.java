package dev.bpfjfr.jmc.rules;

import dev.bpfjfr.jmc.Evidence;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.openjdk.jmc.common.util.IPreferenceValueProvider;

/** Runs every rule outside JMC, with its default limits. */
public final class Findings {
    public record Finding(String rule, String name, Verdict verdict) {}

    private Findings() {}

    /** Worst first. */
    public static List<Finding> of(Evidence evidence) {
        return Stream.of(
                        new CpuStarvationRule(),
                        new CpuThrottlingRule(),
                        new PageFaultRule(),
                        new SlowDiskRule(),
                        new MemoryReclaimRule(),
                        new TcpRetransmitRule(),
                        new StretchedPauseRule(),
                        new CostlyProgramRule(),
                        new SlowdownAfterLoadRule(),
                        new LostEventsRule(),
                        new FeaturesOffRule())
                .map(rule -> new Finding(
                        rule.getId(), rule.getName(), rule.verdict(evidence, IPreferenceValueProvider.DEFAULT_VALUES)))
                .sorted(Comparator.comparingDouble(finding -> -finding.verdict.badness()))
                .toList();
    }
}
