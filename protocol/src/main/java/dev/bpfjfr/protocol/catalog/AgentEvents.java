package dev.bpfjfr.protocol.catalog;

import dev.bpfjfr.protocol.layout.Field;
import dev.bpfjfr.protocol.layout.Layout;
import dev.bpfjfr.protocol.layout.Unit;

/** The event types in which the agent reports on itself. */
public final class AgentEvents {
    /** One of {@link FeatureNames}, or the option that asks for the feature. */
    public static final Field FEATURE_NAME =
            Field.text("feature", "Feature", "The option that asks for it, or its name");

    public static final Field ACTIVE = Field.flag("active", "Active", "Whether it is running");
    public static final Field REASON = Field.text("reason", "Reason", "Why it is off, or what it lacks");
    public static final Layout FEATURE = Layout.of(
                    "bpf.Feature",
                    "Feature",
                    "Whether a part of bpfjfr is running. If it is not, the lack of its events means nothing",
                    "BPF",
                    "Agent")
            .add(FEATURE_NAME, ACTIVE, REASON)
            .build(false);

    public static final Field LOSS_SOURCE = Field.text("source", "Source", "The event type or feature that lost them");
    public static final Field LOSS_COUNT = Field.number(
            "count", "Count", "How many since the last such event. Absent if nothing counted them", Unit.NONE);
    public static final Layout DATA_LOSS = Layout.of(
                    "bpf.DataLoss", "Data Loss", "Records were dropped before they could be read", "BPF", "Agent")
            .add(LOSS_SOURCE, LOSS_COUNT)
            .build(false);

    public static final Field VERSION_NUMBER = Field.text("version", "Version", "The release");
    public static final Field COMMIT = Field.text(
            "commit",
            "Commit",
            "The commit that the jar was built from, with -dirty if files differed from it, or unknown");
    public static final Layout VERSION = Layout.of(
                    "bpf.Version", "Version", "The build of bpfjfr that runs in this JVM", "BPF", "Agent")
            .add(VERSION_NUMBER, COMMIT)
            .build(false);

    private AgentEvents() {}
}
