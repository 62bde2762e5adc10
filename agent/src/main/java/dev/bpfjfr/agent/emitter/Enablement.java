package dev.bpfjfr.agent.emitter;

import dev.bpfjfr.agent.seam.Control;
import dev.bpfjfr.jfr.EventRelay;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

/** Tells the collector which types some recording wants. JFR announces no change to a running recording, so this polls. */
final class Enablement {
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    private final List<EventRelay.Type> types = new CopyOnWriteArrayList<>();
    private final BitSet disabled = new BitSet();

    /** The JVM starts the recording of its command line only after the agent, which is no reason to detach. */
    private volatile long nextPoll = System.nanoTime() + 5 * POLL_NANOS;

    void add(EventRelay.Type type) {
        types.add(type);
        nextPoll = System.nanoTime() + 5 * POLL_NANOS;
    }

    void pollIfDue(Control control) {
        if (System.nanoTime() - nextPoll >= 0) {
            poll(control);
        }
    }

    synchronized void poll(Control control) {
        nextPoll = System.nanoTime() + POLL_NANOS;
        for (int type = 0; type < types.size(); type++) {
            boolean enabled = types.get(type).isEnabled();
            if (enabled == disabled.get(type)) {
                disabled.set(type, !enabled);
                control.enable(type, enabled);
            }
        }
    }
}
