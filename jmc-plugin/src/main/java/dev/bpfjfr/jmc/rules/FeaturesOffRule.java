package dev.bpfjfr.jmc.rules;

import dev.bpfjfr.jmc.Coverage.Feature;
import dev.bpfjfr.jmc.Evidence;
import dev.bpfjfr.jmc.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.openjdk.jmc.common.util.IPreferenceValueProvider;

/** Parts of the agent did not run, so the lack of their events means nothing. */
public final class FeaturesOffRule extends KernelRule {
    private static final List<String> ON_BY_DEFAULT = List.of("stalls", "programs");

    /** Many kernels lack what it needs, and only the shortest-lived programs are missed without it. */
    private static final String DISPENSABLE = "programs-copy";

    public FeaturesOffRule() {
        super("FeaturesOff", "Features That Were Off", AGENT);
    }

    @Override
    List<Limit> limits() {
        return List.of();
    }

    @Override
    Verdict judge(Evidence evidence, IPreferenceValueProvider preferences) {
        List<Feature> reported = evidence.coverage().features();
        if (reported.isEmpty()) {
            return Verdict.notApplicable("The recording has no bpf.Feature event.");
        }
        List<Feature> lacking = new ArrayList<>(reported);
        lacking.removeIf(
                feature -> feature.name().equals(DISPENSABLE) || (feature.active() && feature.reason() == null));
        ON_BY_DEFAULT.stream()
                .filter(name ->
                        reported.stream().noneMatch(feature -> feature.name().equals(name)))
                .forEach(name -> lacking.add(new Feature(name, false, null)));
        if (lacking.isEmpty()) {
            return Verdict.fine("These ran: " + names(reported, true) + ".");
        }
        boolean failed = lacking.stream()
                .anyMatch(feature -> !feature.active()
                        && feature.reason() != null
                        && !feature.reason().matches("(?s)(Turned off|'attach' has ended).*")
                        && (ON_BY_DEFAULT.contains(feature.name())
                                || feature.name().matches("(?s)cost|record|.*=.*")));
        String off = names(lacking, false);
        String partly = names(lacking, true);
        return Verdict.of(
                failed ? Verdict.WARNING : Verdict.NOTABLE,
                ((off.isEmpty() ? "" : "Off: " + off + ". ")
                                + (partly.isEmpty() ? "" : "Only in part: " + partly + "."))
                        .strip(),
                lacking.stream().map(FeaturesOffRule::reason).distinct().collect(Collectors.joining(" ")),
                "The command 'doctor', run where the JVM runs and with its options, tries each feature.");
    }

    private static String names(List<Feature> features, boolean active) {
        return features.stream()
                .filter(feature -> feature.active() == active)
                .map(feature -> Words.name(feature.name()))
                .collect(Collectors.joining(", "));
    }

    private static String reason(Feature feature) {
        return feature.reason() == null
                ? Words.name(feature.name()) + " had not started, or the agent is too old to have it."
                : Words.text(feature.reason().replaceFirst("(?s)\\n.*", " ..."));
    }
}
