package dev.bpfjfr.jmc.rules;

import dev.bpfjfr.analysis.rules.ContendedLockRule;
import dev.bpfjfr.analysis.rules.CostlyProgramRule;
import dev.bpfjfr.analysis.rules.CpuStarvationRule;
import dev.bpfjfr.analysis.rules.CpuThrottlingRule;
import dev.bpfjfr.analysis.rules.FeaturesOffRule;
import dev.bpfjfr.analysis.rules.FullPipeRule;
import dev.bpfjfr.analysis.rules.KernelLockRule;
import dev.bpfjfr.analysis.rules.Limit;
import dev.bpfjfr.analysis.rules.ListenOverflowRule;
import dev.bpfjfr.analysis.rules.LostEventsRule;
import dev.bpfjfr.analysis.rules.MemoryReclaimRule;
import dev.bpfjfr.analysis.rules.NagleRule;
import dev.bpfjfr.analysis.rules.OtherWaitsRule;
import dev.bpfjfr.analysis.rules.PageFaultRule;
import dev.bpfjfr.analysis.rules.PinnedCarrierRule;
import dev.bpfjfr.analysis.rules.QueuedRequestsRule;
import dev.bpfjfr.analysis.rules.RoundTripsRule;
import dev.bpfjfr.analysis.rules.Rule;
import dev.bpfjfr.analysis.rules.SlowDiskRule;
import dev.bpfjfr.analysis.rules.SlowPeerRule;
import dev.bpfjfr.analysis.rules.SlowdownAfterLoadRule;
import dev.bpfjfr.analysis.rules.StoppedRule;
import dev.bpfjfr.analysis.rules.StretchedPauseRule;
import dev.bpfjfr.analysis.rules.TcpRetransmitRule;
import dev.bpfjfr.analysis.rules.Verdict;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RunnableFuture;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmc.common.item.IItemCollection;
import org.openjdk.jmc.common.unit.IQuantity;
import org.openjdk.jmc.common.unit.IUnit;
import org.openjdk.jmc.common.unit.UnitLookup;
import org.openjdk.jmc.common.util.IPreferenceValueProvider;
import org.openjdk.jmc.common.util.TypedPreference;
import org.openjdk.jmc.flightrecorder.rules.IResult;
import org.openjdk.jmc.flightrecorder.rules.IResultValueProvider;
import org.openjdk.jmc.flightrecorder.rules.IRule;
import org.openjdk.jmc.flightrecorder.rules.ResultBuilder;
import org.openjdk.jmc.flightrecorder.rules.Severity;
import org.openjdk.jmc.flightrecorder.rules.TypedResult;
import org.openjdk.jmc.flightrecorder.rules.util.RulesToolkit.EventAvailability;

/** One of the analysis's rules, as JMC sees it. JMC's service loader needs a class for each. */
public abstract class JmcRule implements IRule {
    public static final class CostlyProgram extends JmcRule {
        public CostlyProgram() {
            super(new CostlyProgramRule());
        }
    }

    public static final class CpuStarvation extends JmcRule {
        public CpuStarvation() {
            super(new CpuStarvationRule());
        }
    }

    public static final class CpuThrottling extends JmcRule {
        public CpuThrottling() {
            super(new CpuThrottlingRule());
        }
    }

    public static final class FeaturesOff extends JmcRule {
        public FeaturesOff() {
            super(new FeaturesOffRule());
        }
    }

    public static final class LostEvents extends JmcRule {
        public LostEvents() {
            super(new LostEventsRule());
        }
    }

    public static final class MemoryReclaim extends JmcRule {
        public MemoryReclaim() {
            super(new MemoryReclaimRule());
        }
    }

    public static final class Stopped extends JmcRule {
        public Stopped() {
            super(new StoppedRule());
        }
    }

    public static final class PageFault extends JmcRule {
        public PageFault() {
            super(new PageFaultRule());
        }
    }

    public static final class SlowDisk extends JmcRule {
        public SlowDisk() {
            super(new SlowDiskRule());
        }
    }

    public static final class SlowdownAfterLoad extends JmcRule {
        public SlowdownAfterLoad() {
            super(new SlowdownAfterLoadRule());
        }
    }

    public static final class StretchedPause extends JmcRule {
        public StretchedPause() {
            super(new StretchedPauseRule());
        }
    }

    public static final class TcpRetransmit extends JmcRule {
        public TcpRetransmit() {
            super(new TcpRetransmitRule());
        }
    }

    public static final class SlowPeer extends JmcRule {
        public SlowPeer() {
            super(new SlowPeerRule());
        }
    }

    public static final class RoundTrips extends JmcRule {
        public RoundTrips() {
            super(new RoundTripsRule());
        }
    }

    public static final class QueuedRequests extends JmcRule {
        public QueuedRequests() {
            super(new QueuedRequestsRule());
        }
    }

    public static final class PinnedCarrier extends JmcRule {
        public PinnedCarrier() {
            super(new PinnedCarrierRule());
        }
    }

    public static final class Nagle extends JmcRule {
        public Nagle() {
            super(new NagleRule());
        }
    }

    public static final class ListenOverflow extends JmcRule {
        public ListenOverflow() {
            super(new ListenOverflowRule());
        }
    }

    public static final class FullPipe extends JmcRule {
        public FullPipe() {
            super(new FullPipeRule());
        }
    }

    public static final class ContendedLock extends JmcRule {
        public ContendedLock() {
            super(new ContendedLockRule());
        }
    }

    public static final class KernelLock extends JmcRule {
        public KernelLock() {
            super(new KernelLockRule());
        }
    }

    public static final class OtherWaits extends JmcRule {
        public OtherWaits() {
            super(new OtherWaitsRule());
        }
    }

    private final Rule rule;
    private final Map<Limit, TypedPreference<IQuantity>> preferences = new LinkedHashMap<>();

    private JmcRule(Rule rule) {
        this.rule = rule;
        for (Limit limit : rule.limits()) {
            IQuantity initial = units(limit).shown.quantity(limit.initial());
            preferences.put(
                    limit,
                    new TypedPreference<>(limit.id(), limit.name(), limit.description(), initial.getType(), initial));
        }
    }

    /** The unit in which a preference is shown, and the one in which the rule wants it. */
    private record Units(IUnit shown, IUnit wanted) {}

    private static Units units(Limit limit) {
        return switch (limit.unit()) {
            case MILLISECONDS -> new Units(UnitLookup.MILLISECOND, UnitLookup.NANOSECOND);
            case PERCENT -> new Units(UnitLookup.PERCENT, UnitLookup.PERCENT_UNITY);
            case NUMBER -> new Units(UnitLookup.NUMBER_UNITY, UnitLookup.NUMBER_UNITY);
        };
    }

    @Override
    public final RunnableFuture<IResult> createEvaluation(
            IItemCollection items, IPreferenceValueProvider values, IResultValueProvider others) {
        return new FutureTask<>(() -> {
            Verdict verdict = rule.verdict(
                    Models.of(items),
                    limit -> values.getPreferenceValue(preferences.get(limit)).doubleValueIn(units(limit).wanted));
            return ResultBuilder.createFor(this, values)
                    .setSeverity(Severity.valueOf(verdict.severity().name()))
                    .setSummary(withoutLinks(verdict.summaryText()))
                    .setExplanation(withoutLinks(verdict.explanationText()))
                    .setSolution(withoutLinks(verdict.solutionText()))
                    .addResult(TypedResult.SCORE, UnitLookup.NUMBER_UNITY.quantity(verdict.score()))
                    .build();
        });
    }

    /** JMC escapes HTML, but makes a link of {@code [text](address)}, and a thread's name could have that form. */
    private static @Nullable String withoutLinks(@Nullable String text) {
        return text == null ? null : text.replace("](", "] (");
    }

    @Override
    public final String getId() {
        return rule.id();
    }

    @Override
    public final String getName() {
        return rule.name();
    }

    @Override
    public final String getTopic() {
        return rule.topic().id();
    }

    /** None. JMC hides a rule whose events are missing, and ours say why they are missing. */
    @Override
    public final Map<String, EventAvailability> getRequiredEvents() {
        return Map.of();
    }

    @Override
    public final Collection<TypedPreference<?>> getConfigurationAttributes() {
        return List.copyOf(preferences.values());
    }

    @Override
    public final Collection<TypedResult<?>> getResults() {
        return List.of(TypedResult.SCORE);
    }
}
