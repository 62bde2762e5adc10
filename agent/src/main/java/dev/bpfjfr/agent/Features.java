package dev.bpfjfr.agent;

import dev.bpfjfr.agent.options.Options;
import dev.bpfjfr.collector.core.Feature;
import dev.bpfjfr.collector.counters.CounterFeature;
import dev.bpfjfr.collector.counters.CounterNames;
import dev.bpfjfr.collector.objects.ObjectSettings;
import dev.bpfjfr.collector.objects.UserObject;
import dev.bpfjfr.collector.probes.ProbeFeature;
import dev.bpfjfr.collector.probes.ProbeSettings;
import dev.bpfjfr.collector.programs.ProgramFeatures;
import dev.bpfjfr.collector.programs.ProgramSettings;
import dev.bpfjfr.collector.stalls.StallFeature;
import dev.bpfjfr.collector.stalls.StallSettings;
import dev.bpfjfr.linux.perf.CounterSpec;
import dev.bpfjfr.protocol.catalog.FeatureNames;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Turns the options into the collector's features. */
public final class Features {
    private Features() {}

    /** In the order in which they start. Tracking is first, so that it sees the agent's own programs arrive. */
    public static List<Feature> of(Options options) {
        List<Feature> features = new ArrayList<>();
        if (options.programs() != Options.Programs.OFF) {
            boolean complete = options.programs() == Options.Programs.COMPLETE;
            features.addAll(ProgramFeatures.of(
                    new ProgramSettings(options.names("programs"), complete, options.measuresCost())));
        }
        if (options.needsThreadStates()) {
            boolean timesMethods = !options.methods().isEmpty();
            boolean requested = timesMethods || options.names("stalls") || options.recordsIdle();
            features.add(StallFeature.feature(new StallSettings(
                    options.stalls(), options.throttle(), options.recordsIdle(), timesMethods, requested)));
        }
        CounterNames counters = options.counters();
        for (ObjectSettings object : options.objects()) {
            features.add(UserObject.feature(object, counters, options.objects().size()));
        }
        List<ProbeSettings> probes = options.probes();
        for (ProbeSettings probe : probes) {
            features.add(ProbeFeature.feature(probe, counters, probes.size()));
        }
        for (CounterSpec counter : counters.all()) {
            features.add(CounterFeature.feature(counter, counters, options.isOnlyDeclared(counter)));
        }
        // Its buffers would overflow while other features start. The sort is stable.
        features.sort(Comparator.comparing(feature -> feature.name().equals(FeatureNames.COST)));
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
}
