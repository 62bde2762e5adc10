package dev.bpfjfr.agent.jvm.recording;

import dev.bpfjfr.agent.console.Console;
import dev.bpfjfr.jfr.ChunkHooks;
import dev.bpfjfr.jfr.VersionEvent;
import dev.bpfjfr.linux.Resource;
import dev.bpfjfr.protocol.catalog.Catalog;
import dev.bpfjfr.protocol.messages.Control;
import dev.bpfjfr.protocol.messages.FeatureStatus;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Recording;
import jdk.jfr.RecordingState;
import org.jspecify.annotations.Nullable;

/** Makes each chunk stand alone: it begins with the present state, and ends only when the rings are drained. */
public final class ChunkFlusher {
    private static final long FLUSH_TIMEOUT_SECONDS = 10;
    private static final long CHECK_MILLIS = 100;

    /** Counted in checks and not in time, so that a pause of this JVM is not held against the collector. */
    private static final int MAX_SILENT_CHECKS = 12;

    /** Is reported only once a flush has failed, so that the recording too tells what it lacks. */
    private static final String FLUSH_FEATURE = "flush";

    private final FeatureStatuses features;
    private final Version version = Version.ofThisJar();

    private volatile Set<Long> knownRecordings;
    private volatile Set<String> namedSettings = namedSettings();
    private volatile @Nullable Control collector;
    private volatile EventSettingsPoller settingsPoller = new EventSettingsPoller((threshold, isSet) -> {});
    private final List<Runnable> otherFlushes = new CopyOnWriteArrayList<>();
    private long requested;
    private long completed;
    private boolean overdue;
    private boolean expected;
    private CollectorProgress progress = CollectorProgress.IN_PROCESS;
    private boolean snapshotDeferred;
    private boolean deferredForNewRecording;

    private ChunkFlusher(FeatureStatuses features) {
        this.features = features;
        knownRecordings = runningRecordings();
    }

    public static ChunkFlusher install(FeatureStatuses features) {
        ChunkFlusher chunks = new ChunkFlusher(features);
        ChunkHooks.install(chunks::begin, chunks::end);
        // For a chunk that began before the agent did.
        chunks.commitVersion();
        return chunks;
    }

    /** Until the result is closed, a chunk's end also runs this. */
    public Resource alsoFlush(Runnable flush) {
        otherFlushes.add(flush);
        return () -> otherFlushes.remove(flush);
    }

    /** Whether a running recording names a setting of one of the agent's types. */
    public boolean isNamed(String setting) {
        return namedSettings.contains(setting);
    }

    private void end() {
        otherFlushes.forEach(Runnable::run);
        flush(true);
    }

    private void commitVersion() {
        new VersionEvent(version.number(), version.commit()).commit();
    }

    /** From now on a chunk's end waits for the collector, so the caller must not use the Recording API any more. */
    public synchronized void expectCollector() {
        expected = true;
    }

    public synchronized void connect(Control control, EventSettingsPoller settings) {
        Repository.makePrivate();
        settingsPoller = settings;
        settings.setNamedSettings(namedSettings);
        collector = control;
        expected = true;
        if (requested > completed) {
            control.flush(requested, true);
        }
    }

    /** For the collector that connects next, if it is in another process. */
    public synchronized void watch(CollectorProgress remote) {
        progress = remote;
    }

    /** Whether the collector has still not answered a flush that was given up on. */
    public synchronized boolean isOverdue() {
        return overdue;
    }

    /** There is no collector, or none any more. */
    public synchronized void disconnect() {
        expected = false;
        collector = null;
        completed = requested;
        overdue = false;
        snapshotDeferred = false;
        deferredForNewRecording = false;
        notifyAll();
    }

    private void begin() {
        commitVersion();
        features.commitAll();
        Set<Long> running = runningRecordings();
        boolean newRecording = !knownRecordings.containsAll(running);
        knownRecordings = running;
        namedSettings = namedSettings();
        settingsPoller.setNamedSettings(namedSettings);
        Control control = collector;
        if (control != null) {
            Repository.makePrivate();
            if (!deferSnapshot(newRecording)) {
                settingsPoller.poll(control, false);
                control.snapshot(newRecording);
            }
        }
        if (newRecording) {
            // Waits until the probes that no earlier recording wanted are attached, so that this one misses nothing.
            flush(false);
        }
    }

    /** Requests to a collector that does not read them would fill its socket, and then block JFR's thread. */
    private synchronized boolean deferSnapshot(boolean newRecording) {
        snapshotDeferred |= overdue;
        deferredForNewRecording |= overdue && newRecording;
        return overdue;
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
        String failure = awaitFlush();
        if (failure != null) {
            overdue = true;
            String reason = "Cannot drain the kernel's buffers" + failure;
            // Not report(), which under attach would send it to the very command that does not answer.
            Console.warn(reason);
            features.note(new FeatureStatus(FLUSH_FEATURE, false, false, reason));
        }
    }

    /** Returns the rest of the message if it gives up, else null. */
    private @Nullable String awaitFlush() {
        boolean interrupted = false;
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(FLUSH_TIMEOUT_SECONDS);
        int silentChecks = 0;
        while (completed < requested && silentChecks < MAX_SILENT_CHECKS && System.nanoTime() - deadline < 0) {
            try {
                wait(CHECK_MILLIS);
                silentChecks = completed >= requested || progress.isWorking() ? 0 : silentChecks + 1;
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        if (completed >= requested) {
            return null;
        }
        return silentChecks >= MAX_SILENT_CHECKS
                ? ": " + progress.name() + " does not answer. Dumps lack the kernel's latest events until it does."
                        + " If it is stopped, continue it with 'kill -CONT'."
                : " within " + FLUSH_TIMEOUT_SECONDS + " s: " + progress.name()
                        + " is behind, so this chunk lacks the latest events. Give it more CPU, or record less.";
    }

    public synchronized void flushed(long request) {
        completed = Math.max(completed, request);
        if (overdue) {
            features.note(new FeatureStatus(FLUSH_FEATURE, false, true, null));
        }
        overdue = false;
        Control control = collector;
        if (snapshotDeferred && control != null) {
            control.snapshot(deferredForNewRecording);
        }
        snapshotDeferred = false;
        deferredForNewRecording = false;
        notifyAll();
    }

    static Set<Long> runningRecordings() {
        return running().map(Recording::getId).collect(Collectors.toSet());
    }

    private static Set<String> namedSettings() {
        return running()
                .flatMap(recording -> recording.getSettings().keySet().stream())
                .filter(Catalog::isAgentType)
                .collect(Collectors.toSet());
    }

    private static Stream<Recording> running() {
        if (!FlightRecorder.isInitialized()) {
            return Stream.empty();
        }
        // During a dump the list has a null for JFR's own temporary recording.
        return FlightRecorder.getFlightRecorder().getRecordings().stream()
                .filter(recording -> recording != null && recording.getState() == RecordingState.RUNNING);
    }
}
