package dev.bpfjfr.agent;

import dev.bpfjfr.agent.collector.Feature;
import dev.bpfjfr.agent.counters.CounterFeature;
import dev.bpfjfr.agent.objects.UserObject;
import dev.bpfjfr.agent.options.ObjectOptions;
import dev.bpfjfr.agent.options.Options;
import dev.bpfjfr.agent.options.ProbeOptions;
import dev.bpfjfr.agent.probes.ProbeFeature;
import dev.bpfjfr.agent.programs.ProgramFeatures;
import dev.bpfjfr.agent.seam.FeatureStatus;
import dev.bpfjfr.agent.stalls.StallFeature;
import dev.bpfjfr.linux.perf.CounterSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The features that a set of options asks for. */
public final class Features {
    private Features() {}

    /** In the order in which they start. Tracking is first, so that it sees the agent's own programs arrive. */
    public static List<Feature> of(Options options) {
        List<Feature> features = new ArrayList<>(ProgramFeatures.of(options));
        if (StallFeature.isWanted(options)) {
            features.add(StallFeature.feature(options));
        }
        for (ObjectOptions object : options.objects()) {
            features.add(UserObject.feature(object, options));
        }
        for (ProbeOptions probe : options.probes()) {
            features.add(ProbeFeature.feature(probe, options));
        }
        for (CounterSpec counter : options.counters()) {
            features.add(CounterFeature.feature(counter, options));
        }
        return distinctlyNamed(features);
    }

    /** The same option can come twice, with different options after it. */
    private static List<Feature> distinctlyNamed(List<Feature> features) {
        Map<String, Integer> uses = new HashMap<>();
        List<Feature> named = new ArrayList<>();
        for (Feature feature : features) {
            int use = uses.merge(feature.name(), 1, Integer::sum);
            named.add(
                    use == 1
                            ? feature
                            : new Feature(feature.name() + " #" + use, feature.requested(), feature.starter()));
        }
        return named;
    }

    /** The features that run by default, and that the options turn off. */
    public static List<FeatureStatus> turnedOff(Options options) {
        List<FeatureStatus> statuses = new ArrayList<>();
        if (options.programs() == Options.Programs.OFF) {
            statuses.add(FeatureStatus.optional("programs", "Turned off by programs=off."));
        }
        if (options.stalls() == null) {
            statuses.add(FeatureStatus.optional(StallFeature.NAME, "Turned off by stalls=off."));
        }
        return statuses;
    }
}
