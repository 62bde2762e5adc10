package dev.bpfjfr.agent.jvm.attach;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.agent.jvm.JvmRuntime;
import dev.bpfjfr.agent.jvm.recording.OwnRecording;
import dev.bpfjfr.agent.options.Options;
import dev.bpfjfr.linux.Resource;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.protocol.catalog.FeatureNames;
import dev.bpfjfr.protocol.messages.FeatureStatus;
import dev.bpfjfr.protocol.messages.Replies;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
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
final class TransferredRecording implements FlightRecorderListener, Resource {
    private final Path file;
    private final Replies replies;
    private volatile @Nullable Recording recording;

    private TransferredRecording(Path file, Replies replies) {
        this.file = file;
        this.replies = replies;
    }

    /** Null, after a report, if it cannot start. */
    static @Nullable TransferredRecording start(Options options, JvmRuntime jvm, Replies replies, Resources owner)
            throws ParseException {
        FeatureStatus status;
        TransferredRecording handed = null;
        try {
            TransferredRecording started =
                    owner.own(new TransferredRecording(Files.createTempFile("bpfjfr-", ".jfr"), replies));
            FlightRecorder.addListener(started);
            status = OwnRecording.start(
                    options, started.file, jvm.diskGuard(), recording -> started.recording = recording);
            handed = status.active() ? started : null;
        } catch (IOException e) {
            status = new FeatureStatus(
                    FeatureNames.RECORD,
                    true,
                    false,
                    "Cannot record: " + e + ". Make the JVM's java.io.tmpdir writable.");
        }
        jvm.featureStatuses().report(status);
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
                block = in.readNBytes(Replies.MAX_BLOCK);
                replies.recording(ByteBuffer.wrap(block));
            } while (block.length > 0);
        } catch (IOException e) {
            // The collector has gone, or sees that the end is missing.
        }
    }

    /** Discards a recording that still runs, since no command is left to receive it. */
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
