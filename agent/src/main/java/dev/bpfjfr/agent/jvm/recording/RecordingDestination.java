package dev.bpfjfr.agent.jvm.recording;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.bpfjfr.agent.console.Console;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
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
import org.jspecify.annotations.Nullable;

/**
 * The {@code file=} of an agent on the command line. JFR empties a recording's destination at the start, so this keeps an
 * existing file until the new recording is complete, and leaves a file that another JVM owns alone.
 */
public final class RecordingDestination implements Destination {
    private static final Set<PosixFilePermission> OWNER_ONLY = PosixFilePermissions.fromString("rw-------");

    private final Path file;
    private volatile @Nullable RunList runs;

    public RecordingDestination(Path file) {
        this.file = file;
    }

    @Override
    public Path file() {
        return file;
    }

    /** Only its owner can read the result. */
    @Override
    public Path prepare(Recording recording) throws IOException {
        if (!Files.exists(file)) {
            create(file, CREATE);
        } else if (!Files.isRegularFile(file)) {
            return file;
        }
        Path chosen = claimOrGoBeside(file.toRealPath());
        Path target = Files.size(chosen) > 0 ? chosen.resolveSibling(chosen.getFileName() + ".part") : chosen;
        FlightRecorder.addListener(new FlightRecorderListener() {
            @Override
            public void recordingStateChanged(Recording changed) {
                // JFR closes a recording once it has written it.
                if (recording.equals(changed) && changed.getState() == RecordingState.CLOSED) {
                    finish(target, chosen);
                }
            }
        });
        try {
            create(target, CREATE);
            Files.setPosixFilePermissions(target, OWNER_ONLY);
        } catch (IOException e) {
            release();
            throw e;
        }
        return target;
    }

    private Path claimOrGoBeside(Path real) throws IOException {
        String obstacle = claim(real);
        if (obstacle == null) {
            return real;
        }
        Path beside = createBeside(real);
        // The name is new, so no other JVM can want it. The list is for finding the chunks after a kill.
        claim(beside);
        Console.warn(obstacle + ", so this one records to " + beside + ". Put %p in file= to give each JVM its own.");
        return beside;
    }

    /** Returns why this JVM cannot have the file, or null. */
    private @Nullable String claim(Path real) {
        try {
            RunList claimed = RunList.claim(real);
            if (claimed == null) {
                return "Another JVM is recording to " + file;
            }
            runs = claimed;
            warnOf(claimed.killedPredecessor());
            return null;
        } catch (IOException e) {
            // Where no list can be made, as beside a file that is mounted into a container, no other file can either.
            Path list = RunList.pathFor(real);
            return Files.exists(list, LinkOption.NOFOLLOW_LINKS) ? "This JVM cannot write " + list : null;
        }
    }

    private void warnOf(@Nullable Run last) {
        if (last != null) {
            Console.warn("An earlier JVM (pid " + last.pid() + ") ended without writing " + file
                    + ". Read its last minutes with 'java -jar bpfjfr.jar report " + last.repository()
                    + "', and delete that directory when done.");
        }
    }

    /** Makes app-PID.jfr for app.jfr. In containers many JVMs have the same pid, so a number may follow. */
    private static Path createBeside(Path real) throws IOException {
        String name = String.valueOf(real.getFileName());
        int dot = name.lastIndexOf('.') > 0 ? name.lastIndexOf('.') : name.length();
        String stem = name.substring(0, dot) + "-" + ProcessHandle.current().pid();
        for (int number = 1; ; number++) {
            Path beside = real.resolveSibling(stem + (number == 1 ? "" : "-" + number) + name.substring(dot));
            try {
                create(beside, CREATE_NEW);
                return beside;
            } catch (FileAlreadyExistsException e) {
                // The next number, then.
            }
        }
    }

    private static void create(Path path, StandardOpenOption how) throws IOException {
        Files.newByteChannel(path, Set.of(how, WRITE), PosixFilePermissions.asFileAttribute(OWNER_ONLY))
                .close();
    }

    @Override
    public void repositoryChanged(Path repository) {
        RunList claimed = runs;
        if (claimed != null) {
            claimed.setRepository(repository);
        }
    }

    private void finish(Path written, Path chosen) {
        try {
            if (!written.equals(chosen) && Files.size(written) > 0) {
                Files.move(written, chosen, StandardCopyOption.ATOMIC_MOVE);
            } else if (!written.equals(chosen)) {
                Files.delete(written);
            }
        } catch (IOException e) {
            Console.warn("Cannot replace " + chosen + ": " + e.getMessage() + ". Look for the recording in " + written
                    + ".");
        }
        release();
    }

    private void release() {
        RunList claimed = runs;
        if (claimed != null) {
            claimed.fileWritten();
        }
    }
}
