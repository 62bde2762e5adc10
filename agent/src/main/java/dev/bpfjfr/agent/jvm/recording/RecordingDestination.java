package dev.bpfjfr.agent.jvm.recording;

import dev.bpfjfr.agent.console.Console;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import jdk.jfr.FlightRecorder;
import jdk.jfr.FlightRecorderListener;
import jdk.jfr.Recording;
import jdk.jfr.RecordingState;

/** JFR empties a recording's destination at the start. This keeps an existing file until the new recording is complete. */
final class RecordingDestination implements FlightRecorderListener {
    private final Path file;
    private final Path part;
    private final Recording recording;

    private RecordingDestination(Path file, Path part, Recording recording) {
        this.file = file;
        this.part = part;
        this.recording = recording;
    }

    /** Returns the path to give JFR. Only its owner can read it. */
    static Path prepare(Path file, Recording recording) throws IOException {
        if (Files.exists(file) && !Files.isRegularFile(file)) {
            return file;
        }
        Path target = file;
        if (Files.exists(file) && Files.size(file) > 0) {
            Path real = file.toRealPath();
            target = real.resolveSibling(real.getFileName() + ".part");
            FlightRecorder.addListener(new RecordingDestination(real, target, recording));
        }
        Set<PosixFilePermission> ownerOnly = PosixFilePermissions.fromString("rw-------");
        Set<StandardOpenOption> create = Set.of(StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        Files.newByteChannel(target, create, PosixFilePermissions.asFileAttribute(ownerOnly))
                .close();
        Files.setPosixFilePermissions(target, ownerOnly);
        return target;
    }

    @Override
    public void recordingStateChanged(Recording changed) {
        // JFR closes a recording once it has written it.
        if (!recording.equals(changed) || changed.getState() != RecordingState.CLOSED) {
            return;
        }
        try {
            if (Files.size(part) > 0) {
                Files.move(part, file, StandardCopyOption.ATOMIC_MOVE);
            } else {
                Files.delete(part);
            }
        } catch (IOException e) {
            Console.warn(
                    "Cannot replace " + file + ": " + e.getMessage() + ". Look for the recording in " + part + ".");
        }
    }
}
