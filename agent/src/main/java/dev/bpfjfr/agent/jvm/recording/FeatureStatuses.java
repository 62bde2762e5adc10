package dev.bpfjfr.agent.jvm.recording;

import dev.bpfjfr.agent.console.Console;
import dev.bpfjfr.jfr.FeatureEvent;
import dev.bpfjfr.linux.Resource;
import dev.bpfjfr.protocol.catalog.FeatureNames;
import dev.bpfjfr.protocol.messages.FeatureStatus;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** Tells the user and the recording which features run. Any thread may use it. */
public final class FeatureStatuses {
    private final List<FeatureStatus> statuses = new CopyOnWriteArrayList<>();

    private volatile Consumer<FeatureStatus> listener = status -> Console.warn(String.valueOf(status.reason()));

    /** Sends the reasons elsewhere than to standard error. Closing the result ends that, and restores the earlier statuses. */
    public Resource redirectTo(Consumer<FeatureStatus> other) {
        Consumer<FeatureStatus> owner = listener;
        List<FeatureStatus> before = List.copyOf(statuses);
        listener = other;
        return () -> {
            listener = owner;
            for (FeatureStatus now : statuses) {
                FeatureStatus restored = before.stream()
                        .filter(old -> old.name().equals(now.name()))
                        .findFirst()
                        .orElse(FeatureStatus.optional(now.name(), FeatureNames.DETACHED));
                if (!restored.equals(now)) {
                    note(restored);
                }
            }
        };
    }

    /** Prints the reason, if there is one, and records the status. */
    public void report(FeatureStatus status) {
        if (status.reason() != null && !status.quiet() && !repeatsCounterFailure(status)) {
            listener.accept(status);
        }
        note(status);
    }

    /** A counter that cannot be opened stops both its own feature and those that use it. One message is enough. */
    private boolean repeatsCounterFailure(FeatureStatus status) {
        return status.name().startsWith("counter=")
                && status.problem() != null
                && statuses.stream().anyMatch(earlier -> Objects.equals(earlier.problem(), status.problem()));
    }

    /** Records the status without printing it. */
    public synchronized void note(FeatureStatus status) {
        statuses.removeIf(old -> old.name().equals(status.name()));
        statuses.add(status);
        commit(status);
    }

    /** Whether a feature that an option names is not running. */
    public boolean lacksRequested() {
        return statuses.stream().anyMatch(status -> status.requested() && !status.active());
    }

    void commitAll() {
        statuses.forEach(FeatureStatuses::commit);
    }

    private static void commit(FeatureStatus status) {
        new FeatureEvent(status.name(), status.active(), status.reason()).commit();
    }
}
