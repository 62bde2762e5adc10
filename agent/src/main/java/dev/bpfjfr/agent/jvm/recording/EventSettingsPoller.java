package dev.bpfjfr.agent.jvm.recording;

import dev.bpfjfr.jfr.EventRelay;
import dev.bpfjfr.protocol.layout.Layout;
import dev.bpfjfr.protocol.messages.Control;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;

/** Tells the collector which types some recording wants. JFR announces no change to a running recording, so this polls. */
public final class EventSettingsPoller {
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    /** -XX:StartFlightRecording takes effect only after the agent has started, so a new type is not disabled at once. */
    private static final long GRACE_NANOS = 5 * POLL_NANOS;

    /** What the collector has been told of a type. */
    private static final class Setting {
        final EventRelay.Type type;
        boolean enabled = true;
        long threshold;

        Setting(EventRelay.Type type, long threshold) {
            this.type = type;
            this.threshold = threshold;
        }
    }

    private final List<Setting> settings = new ArrayList<>();
    private final LongConsumer lowestThreshold;
    private volatile long nextPoll;
    private long graceEnds;

    /** @param lowestThreshold is given the lowest threshold of the enabled types, whenever that may have changed */
    public EventSettingsPoller(LongConsumer lowestThreshold) {
        this.lowestThreshold = lowestThreshold;
        nextPoll = System.nanoTime();
    }

    public synchronized void add(EventRelay.Type type, long threshold) {
        settings.add(new Setting(type, threshold));
        nextPoll = System.nanoTime();
        graceEnds = nextPoll + GRACE_NANOS;
        tellLowestThreshold();
    }

    void pollIfDue(Control control) {
        if (System.nanoTime() - nextPoll >= 0) {
            poll(control, true);
        }
    }

    synchronized void poll(Control control, boolean graceful) {
        long now = System.nanoTime();
        nextPoll = now + POLL_NANOS;
        for (int type = 0; type < settings.size(); type++) {
            Setting setting = settings.get(type);
            boolean enabled = setting.type.isEnabled();
            if (!enabled && graceful && now - graceEnds < 0) {
                continue;
            }
            long threshold =
                    enabled && setting.threshold != Layout.NO_THRESHOLD ? setting.type.threshold() : setting.threshold;
            // The conversion from ticks varies with each calibration, so a tiny change is ignored.
            if (enabled != setting.enabled || Math.abs(threshold - setting.threshold) > threshold / 1000) {
                setting.enabled = enabled;
                setting.threshold = threshold;
                control.enable(type, enabled, threshold);
                tellLowestThreshold();
            }
        }
    }

    private void tellLowestThreshold() {
        long lowest = Long.MAX_VALUE;
        for (Setting setting : settings) {
            if (setting.enabled && setting.threshold != Layout.NO_THRESHOLD) {
                lowest = Math.min(lowest, setting.threshold);
            }
        }
        lowestThreshold.accept(lowest);
    }
}
