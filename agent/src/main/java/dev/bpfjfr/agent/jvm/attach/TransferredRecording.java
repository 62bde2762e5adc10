package dev.bpfjfr.agent.jvm.attach;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.agent.jvm.JvmRuntime;
import dev.bpfjfr.agent.jvm.recording.Destination;
import dev.bpfjfr.agent.jvm.recording.OwnRecording;
import dev.bpfjfr.agent.options.Options;
import dev.bpfjfr.linux.Resource;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.protocol.catalog.FeatureNames;
import dev.bpfjfr.protocol.messages.FeatureStatus;
import dev.bpfjfr.protocol.wire.JvmFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.ParseException;
import java.util.function.Predicate;
import jdk.jfr.FlightRecorder;
import jdk.jfr.FlightRecorderListener;
import jdk.jfr.Recording;
import jdk.jfr.RecordingState;
import org.jspecify.annotations.Nullable;

/**
 * The recording that {@code attach} asks for. JFR writes it to a temporary file when it stops, for whatever reason, and
 * it is then sent to the collector: the JVM's own file system may be gone soon after.
 */
final class TransferredRecording implements Destination, FlightRecorderListener, Resource {
    private final Path file;
    private final Predicate<Path> send;

    /** The command finds the file by this descriptor, and can then copy it even after the JVM has ended. */
    private final Closeable heldOpen;

    private volatile @Nullable Recording recording;
    private volatile boolean written;

    private TransferredRecording(Path file, Predicate<Path> send) throws IOException {
        this.file = file;
        this.send = send;
        heldOpen = Files.newInputStream(file);
    }

    /**
     * Null, after a report, if it cannot start.
     *
     * @param send tells whether the command has got the file, which otherwise stays
     */
    static @Nullable TransferredRecording start(Options options, JvmRuntime jvm, Predicate<Path> send, Resources owner)
            throws ParseException {
        FeatureStatus status;
        TransferredRecording handed = null;
        try {
            TransferredRecording started =
                    owner.own(new TransferredRecording(Files.createTempFile(JvmFiles.RECORDING_PREFIX, ".jfr"), send));
            FlightRecorder.addListener(started);
            status = OwnRecording.start(options, started, jvm.diskGuard());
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

    @Override
    public Path file() {
        return file;
    }

    @Override
    public Path prepare(Recording unstarted) {
        recording = unstarted;
        return file;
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
        written = file.toFile().length() > 0;
        if (written && send.test(file)) {
            file.toFile().delete();
        }
    }

    /** Discards a recording that still runs, since no command is left to receive it. */
    @Override
    public void close() {
        FlightRecorder.removeListener(this);
        Recording running = recording;
        try (heldOpen) {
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
            if (!written) {
                file.toFile().delete();
            }
        }
    }
}
