package dev.bpfjfr.collector.programs;

import dev.bpfjfr.collector.core.Feature;
import dev.bpfjfr.collector.core.FeatureContext;
import dev.bpfjfr.collector.core.Source;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.protocol.catalog.FeatureNames;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The two features of this package: tracking programs, and measuring their cost, which needs the tracker's list. */
public final class ProgramFeatures {
    private final ProgramSettings settings;
    private final CodeIndex index = new CodeIndex();
    private @Nullable FeatureContext trackerContext;
    private @Nullable ProgramTracker tracker;

    private ProgramFeatures(ProgramSettings settings) {
        this.settings = settings;
    }

    public static List<Feature> of(ProgramSettings settings) {
        ProgramFeatures shared = new ProgramFeatures(settings);
        List<Feature> features = new ArrayList<>();
        features.add(new Feature(FeatureNames.PROGRAMS, settings.requested(), shared::track));
        if (settings.measuresCost()) {
            features.add(new Feature(FeatureNames.COST, true, shared::measureCost));
        }
        return features;
    }

    private Source track(FeatureContext context) throws BpfException {
        tracker = new ProgramTracker(settings, settings.measuresCost() ? index : null, context);
        trackerContext = context;
        return tracker;
    }

    private Source measureCost(FeatureContext context) throws BpfException {
        if (tracker == null || trackerContext == null) {
            throw new BpfException(
                    "measure the cost of BPF programs", "they are not being tracked", "Remedy that first.");
        }
        // Calls the tracker through its context, so that a tracker that has failed and released its rings is left
        // alone.
        return Source.of(List.of(
                new RunStatistics(tracker.inventory, context),
                new CostSampler(tracker.inventory, index, trackerContext::catchUp, context)));
    }
}
