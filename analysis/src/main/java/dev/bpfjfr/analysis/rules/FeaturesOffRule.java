package dev.bpfjfr.analysis.rules;

import dev.bpfjfr.analysis.model.Coverage.Feature;
import dev.bpfjfr.analysis.text.Phrase;
import dev.bpfjfr.analysis.text.Template;
import dev.bpfjfr.protocol.catalog.FeatureNames;
import java.util.ArrayList;
import java.util.List;

/** Parts of the agent did not run, so the lack of their events means nothing. */
public final class FeaturesOffRule extends Rule {
    private static final List<String> ON_BY_DEFAULT = List.of(FeatureNames.STALLS, FeatureNames.PROGRAMS);

    /** Many kernels lack what it needs, and only the shortest-lived programs are missed without it. */
    private static final String DISPENSABLE = FeatureNames.PROGRAMS_COPY;

    public FeaturesOffRule() {
        super("FeaturesOff", "Features That Were Off", Topic.AGENT);
    }

    @Override
    public List<Limit> limits() {
        return List.of();
    }

    @Override
    Verdict judge(Analysis analysis, Limit.Values limits) {
        List<Feature> reported = analysis.coverage().features();
        if (reported.isEmpty()) {
            return Verdict.notApplicable(Template.NO_FEATURE_EVENTS.of());
        }
        List<Feature> lacking = new ArrayList<>(reported);
        lacking.removeIf(feature -> feature.name().equals(DISPENSABLE)
                || FeatureNames.TAKEN_OVER.equals(feature.reason())
                || (feature.active() && feature.reason() == null));
        ON_BY_DEFAULT.stream()
                .filter(name ->
                        reported.stream().noneMatch(feature -> feature.name().equals(name)))
                .forEach(name -> lacking.add(new Feature(name, false, null)));
        if (lacking.isEmpty()) {
            return Verdict.fine(Template.FEATURES_RAN.of(names(reported, true)));
        }
        List<Phrase> summary = new ArrayList<>();
        if (!names(lacking, false).isEmpty()) {
            summary.add(Template.FEATURES_OFF.of(names(lacking, false)));
        }
        if (!names(lacking, true).isEmpty()) {
            summary.add(Template.FEATURES_IN_PART.of(names(lacking, true)));
        }
        return Verdict.of(
                lacking.stream().anyMatch(FeaturesOffRule::hasFailed) ? Verdict.WARNING : Verdict.NOTABLE,
                summary,
                lacking.stream().map(FeaturesOffRule::reason).distinct().toList(),
                List.of(Template.FIX_FEATURES.of()));
    }

    /** Whether it is a default feature or one that an option asks for, and is off although nobody turned it off. */
    private static boolean hasFailed(Feature feature) {
        String name = feature.name();
        String reason = feature.reason();
        boolean wanted = ON_BY_DEFAULT.contains(name)
                || name.equals(FeatureNames.SAMPLING)
                || name.equals(FeatureNames.COST)
                || name.equals(FeatureNames.RECORD)
                || name.contains("=");
        return wanted
                && !feature.active()
                && reason != null
                && !reason.equals(FeatureNames.turnedOff(name))
                && !reason.endsWith(FeatureNames.SAMPLES_INSTEAD)
                && !reason.equals(FeatureNames.DETACHED);
    }

    private static List<String> names(List<Feature> features, boolean active) {
        return features.stream()
                .filter(feature -> feature.active() == active)
                .map(Feature::name)
                .toList();
    }

    private static Phrase reason(Feature feature) {
        return feature.reason() == null
                ? Template.FEATURE_UNREPORTED.of(feature.name())
                : Template.FEATURE_REASON.of(feature.reason());
    }
}
