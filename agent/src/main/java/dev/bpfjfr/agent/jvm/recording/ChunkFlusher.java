package dev.bpfjfr.agent.jvm.recording;

import dev.bpfjfr.agent.console.Console;
import dev.bpfjfr.jfr.ChunkHooks;
import dev.bpfjfr.protocol.messages.Control;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Recording;
import jdk.jfr.RecordingState;
import org.jspecify.annotations.Nullable;

/** Makes each chunk stand alone: it begins with the present state, and ends only when the rings are drained. */
public final class ChunkFlusher {
    private static final long FLUSH_TIMEOUT_SECONDS = 10;

    private final FeatureStatuses features;

    private volatile Set<Long> knownRecordings;
    private volatile @Nullable Control collector;
    private volatile EventSettingsPoller settingsPoller = new EventSettingsPoller(threshold -> {});
    private long requested;
    private long completed;
    private boolean overdue;
    private boolean expected;

    private ChunkFlusher(FeatureStatuses features) {
        this.features = features;
        knownRecordings = runningRecordings();
    }

    public static ChunkFlusher install(FeatureStatuses features) {
        ChunkFlusher chunks = new ChunkFlusher(features);
        ChunkHooks.install(chunks::begin, () -> chunks.flush(true));
        return chunks;
    }

    /** From now on a chunk's end waits for the collector, so the caller must not use the Recording API any more. */
    public synchronized void expectCollector() {
        expected = true;
    }

    public synchronized void connect(Control control, EventSettingsPoller settings) {
        Repository.makePrivate();
        settingsPoller = settings;
        collector = control;
        expected = true;
        if (requested > completed) {
            control.flush(requested, true);
        }
    }

    /** There is no collector, or none any more. */
    public synchronized void disconnect() {
        expected = false;
        collector = null;
        completed = requested;
        overdue = false;
        notifyAll();
    }

    private void begin() {
        features.commitAll();
        Set<Long> running = runningRecordings();
        boolean newRecording = !knownRecordings.containsAll(running);
        knownRecordings = running;
        Control control = collector;
        if (control != null) {
            Repository.makePrivate();
            settingsPoller.poll(control, false);
            control.snapshot(newRecording);
        }
        if (newRecording) {
            // Waits until the probes that no earlier recording wanted are attached, so that this one misses nothing.
            flush(false);
        }
    }

    public void pollSettings() {
        Control control = collector;
        if (control != null) {
            settingsPoller.pollIfDue(control);
        }
    }

    private synchronized void flush(boolean chunkEnding) {
        Control control = collector;
        // A collector that is stuck must not hold up one dump after another.
        if (!expected || overdue) {
            return;
        }
        requested++;
        if (control != null) {
            control.flush(requested, chunkEnding);
        }
        boolean interrupted = false;
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(FLUSH_TIMEOUT_SECONDS);
        while (completed < requested && expected && !overdue) {
            try {
                TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
            } catch (InterruptedException e) {
                interrupted = true;
            }
            overdue = completed < requested && System.nanoTime() - deadline >= 0;
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        if (overdue) {
            Console.warn("Cannot drain the kernel's buffers within " + FLUSH_TIMEOUT_SECONDS
                    + " s: this chunk lacks the latest events. Give the JVM more CPU, or record less.");
        }
    }

    public synchronized void flushed(long request) {
        completed = Math.max(completed, request);
        overdue = false;
        notifyAll();
    }

    static Set<Long> runningRecordings() {
        if (!FlightRecorder.isInitialized()) {
            return Set.of();
        }
        // During a dump the list has a null for JFR's own temporary recording.
        return FlightRecorder.getFlightRecorder().getRecordings().stream()
                .filter(recording -> recording != null && recording.getState() == RecordingState.RUNNING)
                .map(Recording::getId)
                .collect(Collectors.toSet());
    }
}
