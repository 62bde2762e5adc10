package dev.bpfjfr.agent.jvm.recording;

import dev.bpfjfr.agent.options.Options;
import dev.bpfjfr.linux.Resources;

/** Carries {@code trigger=} from the options to the code that sees requests and stalls. */
public final class Trigger {
    private final FeatureStatuses features;

    public Trigger(FeatureStatuses features) {
        this.features = features;
    }

    /** Applies the options until {@code owner} is closed. */
    public void start(Options options, boolean isAttach, Resources owner) {}

    /** A request or a stall has lasted this long. Any thread may call this, and none waits. */
    public void observe(long nanos) {}
}
