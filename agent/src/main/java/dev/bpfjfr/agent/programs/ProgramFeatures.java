package dev.bpfjfr.agent.programs;

import dev.bpfjfr.agent.collector.Context;
import dev.bpfjfr.agent.collector.Feature;
import dev.bpfjfr.agent.collector.Source;
import dev.bpfjfr.agent.options.Options;
import dev.bpfjfr.linux.BpfException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tracking, and the measuring of cost that rests on it. */
public final class ProgramFeatures {
    private final Options options;
    private final CodeIndex index = new CodeIndex();
    private @Nullable Context trackerContext;
    private @Nullable ProgramTracker tracker;

    private ProgramFeatures(Options options) {
        this.options = options;
    }

    public static List<Feature> of(Options options) {
        ProgramFeatures shared = new ProgramFeatures(options);
        List<Feature> features = new ArrayList<>();
        if (options.programs() != Options.Programs.OFF) {
            features.add(new Feature(ProgramTracker.FEATURE, options.names(ProgramTracker.FEATURE), shared::track));
        }
        if (options.measuresCost()) {
            features.add(new Feature("cost", true, shared::measureCost));
        }
        return features;
    }

    private Source track(Context context) throws BpfException {
        tracker = new ProgramTracker(options, options.measuresCost() ? index : null, context);
        trackerContext = context;
        return tracker;
    }

    private Source measureCost(Context context) throws BpfException {
        if (tracker == null || trackerContext == null) {
            throw new BpfException(
                    "measure the cost of BPF programs", "they are not being tracked", "Remedy that first.");
        }
        // Through its context, so that a tracker that has failed and released its rings is left alone.
        return Source.of(List.of(
                new RunStatistics(tracker.inventory, context),
                new Sampler(tracker.inventory, index, trackerContext::catchUp, context)));
    }
}
