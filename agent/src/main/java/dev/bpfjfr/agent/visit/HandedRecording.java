package dev.bpfjfr.agent.visit;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.agent.emitter.JvmHalf;
import dev.bpfjfr.agent.emitter.OwnRecording;
import dev.bpfjfr.agent.options.Options;
import dev.bpfjfr.agent.seam.FeatureStatus;
import dev.bpfjfr.agent.seam.Session;
import dev.bpfjfr.linux.Resource;
import dev.bpfjfr.linux.Resources;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.ParseException;
import jdk.jfr.FlightRecorder;
import jdk.jfr.FlightRecorderListener;
import jdk.jfr.Recording;
import jdk.jfr.RecordingState;
import org.jspecify.annotations.Nullable;

/**
 * The recording that {@code attach} asks for. JFR writes it to a temporary file when it stops, for whatever reason, and
 * it is then sent to the collector: the JVM's own file system may be gone soon after.
 */
final class HandedRecording implements FlightRecorderListener, Resource {
    private final Path file;
    private final Session.Replies replies;
    private volatile @Nullable Recording recording;

    private HandedRecording(Path file, Session.Replies replies) {
        this.file = file;
        this.replies = replies;
    }

    /** Null, after a report, if it cannot start. */
    static @Nullable HandedRecording start(Options options, JvmHalf jvm, Session.Replies replies, Resources owner)
            throws ParseException {
        FeatureStatus status;
        HandedRecording handed = null;
        try {
            HandedRecording started = owner.own(new HandedRecording(Files.createTempFile("bpfjfr-", ".jfr"), replies));
            FlightRecorder.addListener(started);
            status = OwnRecording.start(
                    options, started.file, jvm.diskGuard(), recording -> started.recording = recording);
            handed = status.active() ? started : null;
        } catch (IOException e) {
            status = new FeatureStatus(
                    "record", true, false, "Cannot record: " + e + ". Make the JVM's java.io.tmpdir writable.");
        }
        jvm.board().report(status);
        return handed;
    }

    /** Returns when it has been sent. */
    void handOver() {
        try {
            requireNonNull(recording).stop();
        } catch (IllegalStateException e) {
            // Someone has stopped it, and so sent it, already.
        }
    }

    @Override
    public void recordingStateChanged(Recording changed) {
        // JFR closes a recording once it has written it.
        if (!changed.equals(recording) || changed.getState() != RecordingState.CLOSED) {
            return;
        }
        try (InputStream in = Files.newInputStream(file)) {
            Files.delete(file);
            byte[] block;
            do {
                block = in.readNBytes(Session.MAX_BLOCK);
                replies.recording(block);
            } while (block.length > 0);
        } catch (IOException e) {
            // The collector has gone, or sees that the end is missing.
        }
    }

    /** Nobody is left to take a recording that still runs. */
    @Override
    public void close() {
        FlightRecorder.removeListener(this);
        Recording running = recording;
        try {
            if (running != null && running.getState() == RecordingState.RUNNING) {
                running.setDestination(null);
            }
            if (running != null) {
                // One that could not be written is stopped, and still holds its chunks.
                running.close();
            }
        } catch (IOException | IllegalStateException e) {
            // It has just been stopped.
        } finally {
            file.toFile().delete();
        }
    }
}
