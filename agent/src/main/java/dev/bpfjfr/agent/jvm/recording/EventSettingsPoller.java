package dev.bpfjfr.agent.jvm.recording;

import dev.bpfjfr.jfr.EventRelay;
import dev.bpfjfr.protocol.catalog.StallCause;
import dev.bpfjfr.protocol.layout.Layout;
import dev.bpfjfr.protocol.messages.Control;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** Tells the collector which types some recording wants. JFR announces no change to a running recording, so this polls. */
public final class EventSettingsPoller {
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    /** -XX:StartFlightRecording takes effect only after the agent has started, so a new type is not disabled at once. */
    private static final long GRACE_NANOS = 5 * POLL_NANOS;

    /** Is told of the enabled types that have a threshold, whenever their settings may have changed. */
    public interface Listener {
        void changed(long lowestThreshold, boolean anyThresholdIsSet);
    }

    /** What the collector has been told of a type. */
    private static final class Setting {
        final EventRelay.Type type;
        final Layout layout;
        boolean enabled = true;
        long threshold;
        boolean thresholdIsSet;

        Setting(EventRelay.Type type, Layout layout) {
            this.type = type;
            this.layout = layout;
            threshold = layout.threshold();
        }
    }

    private final List<Setting> settings = new ArrayList<>();
    private final Listener listener;
    private volatile Set<String> namedSettings = Set.of();
    private volatile long nextPoll;
    private long graceEnds;

    public EventSettingsPoller(Listener listener) {
        this.listener = listener;
        nextPoll = System.nanoTime();
    }

    public synchronized void add(EventRelay.Type type, Layout layout) {
        settings.add(new Setting(type, layout));
        nextPoll = System.nanoTime();
        graceEnds = nextPoll + GRACE_NANOS;
        tellListener();
    }

    /** @param names the keys of the running recordings' settings. Only they show a threshold that is set to its default */
    void setNamedSettings(Set<String> names) {
        namedSettings = names;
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
            boolean hasThreshold = enabled && setting.threshold != Layout.NO_THRESHOLD;
            long threshold = hasThreshold ? setting.type.threshold() : setting.threshold;
            boolean isSet = hasThreshold
                    && (differ(setting.type.statedThreshold(), setting.layout.threshold())
                            || namedSettings.contains(setting.layout.name() + "#threshold"));
            if (enabled != setting.enabled || differ(threshold, setting.threshold) || isSet != setting.thresholdIsSet) {
                setting.enabled = enabled;
                setting.threshold = threshold;
                setting.thresholdIsSet = isSet;
                control.enable(type, enabled, threshold, isSet);
                tellListener();
            }
        }
    }

    /** The conversion from ticks varies with each calibration, so a tiny difference is none. */
    private static boolean differ(long threshold, long other) {
        return Math.abs(threshold - other) > Math.max(1, threshold / 1000);
    }

    private void tellListener() {
        long lowest = Long.MAX_VALUE;
        boolean anyIsSet = false;
        for (Setting setting : settings) {
            // No stack can be taken while the process is stopped, and older settings files do not know that type.
            if (setting.enabled
                    && setting.threshold != Layout.NO_THRESHOLD
                    && !setting.layout.name().equals(StallCause.STOPPED.type())) {
                lowest = Math.min(lowest, setting.threshold);
                anyIsSet |= setting.thresholdIsSet;
            }
        }
        listener.changed(lowest, anyIsSet);
    }
}
