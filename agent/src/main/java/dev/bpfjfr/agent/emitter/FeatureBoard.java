package dev.bpfjfr.agent.emitter;

import dev.bpfjfr.agent.seam.FeatureStatus;
import dev.bpfjfr.jfr.FeatureEvent;
import dev.bpfjfr.linux.Resource;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** Tells the user and the recording which features run. Any thread may use it. */
public final class FeatureBoard {
    private final List<FeatureStatus> statuses = new CopyOnWriteArrayList<>();

    private volatile Consumer<FeatureStatus> listener = status -> Console.warn(String.valueOf(status.reason()));

    /** Tells someone else in place of standard error. Closing the result ends that, and undoes what was noted meanwhile. */
    public Resource lendTo(Consumer<FeatureStatus> visitor) {
        Consumer<FeatureStatus> owner = listener;
        List<FeatureStatus> before = List.copyOf(statuses);
        listener = visitor;
        return () -> {
            listener = owner;
            for (FeatureStatus now : statuses) {
                FeatureStatus restored = before.stream()
                        .filter(old -> old.name().equals(now.name()))
                        .findFirst()
                        .orElse(FeatureStatus.optional(now.name(), "'attach' has ended."));
                if (!restored.equals(now)) {
                    note(restored);
                }
            }
        };
    }

    /** Prints the reason, if there is one, and records the status. */
    public void report(FeatureStatus status) {
        if (status.reason() != null
                && !status.quiet()
                && statuses.stream().noneMatch(told -> hasSameCause(told, status))) {
            listener.accept(status);
        }
        note(status);
    }

    /** A counter that cannot be opened stops both its own feature and those that use it. */
    private static boolean hasSameCause(FeatureStatus told, FeatureStatus status) {
        String reason = String.valueOf(status.reason());
        return status.name().startsWith("counter=")
                && String.valueOf(told.reason()).endsWith(reason.substring(reason.indexOf(": ") + 1));
    }

    /** Only records it. */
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
        statuses.forEach(FeatureBoard::commit);
    }

    private static void commit(FeatureStatus status) {
        new FeatureEvent(status.name(), status.active(), status.reason()).commit();
    }
}
