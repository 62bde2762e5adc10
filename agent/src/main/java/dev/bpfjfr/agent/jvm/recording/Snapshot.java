package dev.bpfjfr.agent.jvm.recording;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Recording;
import jdk.jfr.RecordingState;
import org.jspecify.annotations.Nullable;

/**
 * The latest chunks of the running recordings. Taking one ends the current chunk, and runs {@link ChunkFlusher}'s hooks,
 * so no thread that those wait for may take one. Reading it holds no lock of JFR's, unlike {@link Recording#dump}.
 */
final class Snapshot implements AutoCloseable {
    private final Recording chunks;
    private @Nullable InputStream stream;

    private Snapshot(Recording chunks) {
        this.chunks = chunks;
    }

    /** Dumping a recording that is only in memory would empty it, so such a one does not count. */
    static boolean isPossible() {
        return running().stream().anyMatch(Recording::isToDisk);
    }

    /** Of the whole chunks that overlap the last {@code window}. */
    static Snapshot take(Duration window) {
        Instant from = Instant.now().minus(window);
        List<Recording> running = running();
        Recording chunks = running.stream().anyMatch(Snapshot::searchesHeap)
                ? copyWithoutSearch(running)
                : FlightRecorder.getFlightRecorder().takeSnapshot();
        Duration age = Duration.between(from, Instant.now());
        chunks.setMaxAge(age.compareTo(window) > 0 ? age : window);
        return new Snapshot(chunks);
    }

    /** With {@code path-to-gc-roots=true}, JFR's own snapshot stops the application while it walks the heap. */
    private static boolean searchesHeap(Recording recording) {
        Map<String, String> settings = recording.getSettings();
        return "true".equals(settings.get("jdk.OldObjectSample#enabled"))
                && !settings.getOrDefault("jdk.OldObjectSample#cutoff", "0").matches("\\s*0\\s*[a-z]*\\s*");
    }

    private static Recording copyWithoutSearch(List<Recording> running) {
        Recording copy = running.stream()
                .filter(Recording::isToDisk)
                .reduce((one, other) -> other.getSize() > one.getSize() ? other : one)
                .orElseThrow(() -> new IllegalStateException("the recording has stopped"))
                .copy(false);
        copy.setDumpOnExit(false);
        if (copy.getState() == RecordingState.RUNNING) {
            copy.setSettings(Map.of());
            copy.stop();
        }
        return copy;
    }

    private static List<Recording> running() {
        // During a dump the list has a null for JFR's own temporary recording.
        return FlightRecorder.isInitialized()
                ? FlightRecorder.getFlightRecorder().getRecordings().stream()
                        .filter(recording -> recording != null && recording.getState() == RecordingState.RUNNING)
                        .toList()
                : List.of();
    }

    /** When its last chunk ended, on the clock of {@link System#nanoTime()}. */
    long end() {
        return System.nanoTime()
                - Math.max(
                        0, Duration.between(chunks.getStopTime(), Instant.now()).toNanos());
    }

    long size() {
        return chunks.getSize();
    }

    /** Closing the snapshot closes it. */
    InputStream open() throws IOException {
        stream = chunks.getStream(null, null);
        if (stream == null) {
            throw new IOException("Flight Recorder's repository has no chunk");
        }
        return stream;
    }

    @Override
    public void close() {
        try (chunks;
                InputStream rest = stream) {
            if (rest != null) {
                // JFR's stream releases only the chunks that it has reached. The others would stay on disk.
                rest.transferTo(OutputStream.nullOutputStream());
            }
        } catch (IOException e) {
            // The chunks are gone already.
        }
    }
}
