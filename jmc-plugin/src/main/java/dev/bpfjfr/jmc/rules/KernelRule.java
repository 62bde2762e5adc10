package dev.bpfjfr.jmc.rules;

import dev.bpfjfr.jmc.Evidence;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RunnableFuture;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmc.common.item.IItemCollection;
import org.openjdk.jmc.common.unit.UnitLookup;
import org.openjdk.jmc.common.util.IPreferenceValueProvider;
import org.openjdk.jmc.common.util.TypedPreference;
import org.openjdk.jmc.flightrecorder.rules.IResult;
import org.openjdk.jmc.flightrecorder.rules.IResultValueProvider;
import org.openjdk.jmc.flightrecorder.rules.IRule;
import org.openjdk.jmc.flightrecorder.rules.ResultBuilder;
import org.openjdk.jmc.flightrecorder.rules.TypedResult;
import org.openjdk.jmc.flightrecorder.rules.util.RulesToolkit.EventAvailability;

/** A rule as JMC sees it. Subclasses are public only because JMC's service loader has to make them. */
abstract class KernelRule implements IRule {
    /** Each page of fragment.xml names one of these, and shows its results. */
    static final String STALLS = "bpfjfr_stalls";

    static final String PROGRAMS = "bpfjfr_programs";
    static final String AGENT = "bpfjfr_agent";

    private final String id;
    private final String name;
    private final String topic;

    KernelRule(String id, String name, String topic) {
        this.id = "bpfjfr." + id;
        this.name = name;
        this.topic = topic;
    }

    abstract List<Limit> limits();

    abstract Verdict judge(Evidence evidence, IPreferenceValueProvider preferences);

    final Verdict verdict(Evidence evidence, IPreferenceValueProvider preferences) {
        return evidence.coverage().hasAgent()
                ? judge(evidence, preferences)
                : Verdict.notApplicable("The recording was made without the bpfjfr agent.");
    }

    @Override
    public final RunnableFuture<IResult> createEvaluation(
            IItemCollection items, IPreferenceValueProvider preferences, IResultValueProvider others) {
        return new FutureTask<>(() -> {
            Verdict verdict = verdict(new Evidence(items), preferences);
            return ResultBuilder.createFor(this, preferences)
                    .setSeverity(verdict.severity())
                    .setSummary(inert(verdict.summary()))
                    .setExplanation(inert(verdict.explanation()))
                    .setSolution(inert(verdict.solution()))
                    .addResult(TypedResult.SCORE, UnitLookup.NUMBER_UNITY.quantity(verdict.score()))
                    .build();
        });
    }

    /** JMC escapes HTML, but makes a link of {@code [text](address)}, which a thread could be called. */
    private static @Nullable String inert(@Nullable String text) {
        return text == null ? null : text.replace("](", "] (");
    }

    @Override
    public final String getId() {
        return id;
    }

    @Override
    public final String getName() {
        return name;
    }

    @Override
    public final String getTopic() {
        return topic;
    }

    /** None, for JMC would hide the rule, and it has more to say on why events are missing. */
    @Override
    public final Map<String, EventAvailability> getRequiredEvents() {
        return Map.of();
    }

    @Override
    public final Collection<TypedPreference<?>> getConfigurationAttributes() {
        return limits().stream().<TypedPreference<?>>map(Limit::preference).toList();
    }

    @Override
    public final Collection<TypedResult<?>> getResults() {
        return List.of(TypedResult.SCORE);
    }
}
