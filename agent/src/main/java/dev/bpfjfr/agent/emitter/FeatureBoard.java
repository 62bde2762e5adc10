package dev.bpfjfr.agent.emitter;

import dev.bpfjfr.agent.seam.FeatureStatus;
import dev.bpfjfr.jfr.FeatureEvent;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Tells the user and the recording which features run. Any thread may use it. */
public final class FeatureBoard {
    private final List<FeatureStatus> statuses = new CopyOnWriteArrayList<>();

    /** Prints the reason, if there is one, and records the status. */
    public void report(FeatureStatus status) {
        if (status.reason() != null) {
            Console.warn(status.reason());
        }
        note(status);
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
