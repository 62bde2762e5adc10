package dev.bpfjfr.jfr;

import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import org.jspecify.annotations.Nullable;

/** A feature's status. It is an ordinary class, so that it can be written even if generating event classes fails. */
@Name("bpf.Feature")
@Label("Feature")
@Description("Whether a part of bpfjfr is running. If it is not, the lack of its events means nothing")
@Category({"BPF", "Agent"})
@StackTrace(false)
public final class FeatureEvent extends Event {
    @Label("Feature")
    @Description("The option that asks for it, or its name")
    final String feature;

    @Label("Active")
    @Description("Whether it is running")
    final boolean active;

    @Label("Reason")
    @Description("Why it is off, or what it lacks")
    final @Nullable String reason;

    public FeatureEvent(String feature, boolean active, @Nullable String reason) {
        this.feature = feature;
        this.active = active;
        this.reason = reason;
    }
}
