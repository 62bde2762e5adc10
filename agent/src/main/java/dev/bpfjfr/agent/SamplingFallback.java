package dev.bpfjfr.agent;

import dev.bpfjfr.agent.console.Console;
import dev.bpfjfr.agent.jvm.JvmRuntime;
import dev.bpfjfr.agent.jvm.sampling.SamplingFeature;
import dev.bpfjfr.agent.options.Options;
import dev.bpfjfr.collector.core.Feature;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.protocol.catalog.FeatureNames;
import dev.bpfjfr.protocol.messages.FeatureStatus;
import java.util.ArrayList;
import java.util.List;

/** Starts sampling /proc where BPF gives no states of threads, and says so in one line. */
final class SamplingFallback {
    private static final String SAMPLING = "Sampling from /proc, without BPF, so waits are estimates.";

    private final Options options;
    private final JvmRuntime jvm;
    private boolean wasTried;

    SamplingFallback(Options options, JvmRuntime jvm, List<Feature> features) {
        this.options = options;
        this.jvm = jvm;
        boolean isDemanded =
                options.strict() && features.stream().anyMatch(each -> isReplaced(each) && each.requested());
        wasTried = isDemanded || !options.needsThreadStates();
    }

    private static boolean isReplaced(Feature feature) {
        return feature.name().equals(FeatureNames.STALLS) || feature.name().equals(FeatureNames.THREAD_TIMES);
    }

    /** Returns the features that the line does not speak for. They are still to be tried, or to be reported as off. */
    List<Feature> startFor(BpfException refusal, List<Feature> features) {
        if (!start(" The reason: " + refusal.problem())) {
            return features;
        }
        List<Feature> left = new ArrayList<>();
        for (Feature feature : features) {
            if (feature.requested() && !isReplaced(feature)) {
                left.add(feature);
            } else {
                jvm.featureStatuses()
                        .note(new FeatureStatus(
                                feature.name(),
                                feature.requested(),
                                false,
                                refusal.getMessage() + FeatureNames.SAMPLES_INSTEAD));
            }
        }
        return left;
    }

    /** For when the collector has started all that it could, and has said why it could not start the rest. */
    void startIfNeeded() {
        if (!jvm.hasKernelStates()) {
            start("");
        }
        wasTried = true;
    }

    /** For a JVM that is short of descriptors or memory, which sampling would take more of. */
    void forgo() {
        wasTried = true;
    }

    private boolean start(String reason) {
        SamplingFeature sampling = wasTried ? null : jvm.startSampling(options);
        wasTried = true;
        if (sampling != null) {
            Console.warn(SAMPLING + reason + (sampling.limitation() == null ? "" : " " + sampling.limitation()));
        }
        return sampling != null;
    }
}
