package dev.bpfjfr.agent.jvm.recording;

import dev.bpfjfr.agent.options.Options;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.protocol.messages.FeatureStatus;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;

/** Writes the file that a {@link TriggerSchedule} has due, and says once why it cannot. */
final class TriggerWriter implements AutoCloseable {
    static final String FEATURE = "trigger";

    private static final String ACTION = "write a file for trigger=";

    private final FeatureStatuses features;
    private final Options options;
    private final Path file;
    private final Path directory;
    private final TriggerFiles files;

    /** From a failure until a file is written. */
    private boolean isFailing;

    private boolean lacksRecording;

    TriggerWriter(FeatureStatuses features, Options options) {
        this.features = features;
        this.options = options;
        long pid = ProcessHandle.current().pid();
        file = options.file(pid).toAbsolutePath();
        directory = Objects.requireNonNullElse(file.getParent(), file);
        files = new TriggerFiles(
                directory,
                new TriggerNames(options.fileTemplate(), pid),
                () -> DiskGuard.freeBytes(directory.toFile()));
    }

    /** Reports what is wrong already. It must not use the Recording API: see {@link ChunkFlusher#expectCollector}. */
    void checkAtStart() {
        try {
            checkDirectory();
            lacksRecording = options.recording() == Options.Recording.OFF
                    && Repository.current() == null
                    && !mayBeAskedOnCommandLine();
            if (lacksRecording) {
                throw noRecording();
            }
            noteActive();
        } catch (BpfException e) {
            fail(e, false);
        }
    }

    /** That recording starts only after the agents have. */
    private static boolean mayBeAskedOnCommandLine() {
        try {
            return ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                    .anyMatch(option -> option.startsWith("-XX:StartFlightRecording"));
        } catch (LinkageError e) {
            return true;
        }
    }

    /** Whether it is still waiting for the JVM's first recording. When that comes, it corrects its status. */
    boolean awaitsRecording() {
        if (lacksRecording && Repository.current() != null) {
            lacksRecording = false;
            isFailing = false;
            noteActive();
        }
        return lacksRecording;
    }

    /** Leaves nothing due. A failure before the chunk is ended costs next to nothing, so it does not start the minute. */
    void writeDue(TriggerSchedule schedule) {
        long handledUpTo = System.nanoTime();
        try {
            checkDirectory();
            checkRecording();
            files.requireRoom(0);
            if (isFailing) {
                // Before the chunk ends, so that the file does not say that the trigger is off.
                noteActive();
            }
            try (Snapshot snapshot = Snapshot.take(Duration.ofNanos(schedule.windowNanos(System.nanoTime())))) {
                handledUpTo = Math.max(handledUpTo, snapshot.end());
                files.requireRoom(snapshot.size());
                files.write(snapshot.open(), snapshot.size(), Instant.now());
            } finally {
                schedule.pause(System.nanoTime());
            }
            isFailing = false;
        } catch (BpfException e) {
            fail(e, isReportedByGuard());
        } catch (TriggerFiles.DiskFullException e) {
            fail(full(directory), false);
        } catch (IOException | IllegalStateException e) {
            fail(
                    new BpfException(
                            ACTION,
                            "writing in " + directory + " gave " + e,
                            "Check that disk, or choose another file=."),
                    false);
        } finally {
            schedule.clearUpTo(handledUpTo);
        }
    }

    private void checkDirectory() throws BpfException {
        String remedy = "Choose another file=.";
        if (Files.exists(file) && !Files.isRegularFile(file)) {
            throw new BpfException(ACTION, file + " is not a regular file, so nothing belongs beside it", remedy);
        } else if (!Files.isDirectory(directory)) {
            throw new BpfException(ACTION, "there is no directory " + directory, remedy);
        } else if (!Files.isWritable(directory)) {
            throw new BpfException(ACTION, "this user may not write in " + directory, remedy);
        }
    }

    /** Ending a chunk writes to the repository, and HotSpot ends the JVM if that finds the disk full. */
    private static void checkRecording() throws BpfException {
        String repository = Repository.current();
        if (repository != null && isFull(repository)) {
            throw full(Path.of(repository));
        } else if (!Snapshot.isPossible()) {
            throw noRecording();
        }
    }

    private static boolean isFull(String repository) {
        return DiskGuard.freeBytes(new File(repository)) < DiskGuard.MIN_BYTES_TO_START;
    }

    /** {@link DiskGuard} has said that the disk is full if it has stopped the agent's recording. */
    private boolean isReportedByGuard() {
        String repository = Repository.current();
        return options.recording() != Options.Recording.OFF
                && repository != null
                && isFull(repository)
                && !Snapshot.isPossible();
    }

    private static BpfException full(Path where) {
        return new BpfException(
                ACTION,
                "the disk that holds " + where + " is full, or would have under " + (DiskGuard.MIN_BYTES_TO_START >> 20)
                        + " MiB left",
                "Make room, and the next slow request or stall is written.");
    }

    private static BpfException noRecording() {
        return new BpfException(
                ACTION,
                "no recording to disk is running",
                "Use record=on, or start one with -XX:StartFlightRecording or 'jcmd PID JFR.start'.");
    }

    private void noteActive() {
        features.note(new FeatureStatus(FEATURE, true, true, null));
    }

    /** Prints only the first failure after a success. At exit JFR takes its recordings away, which is no failure. */
    private void fail(BpfException cause, boolean quiet) {
        if (!JvmExit.hasBegun()) {
            features.report(new FeatureStatus(FEATURE, true, false, cause.getMessage(), quiet || isFailing, null));
            isFailing = true;
        }
    }

    /** Any thread may call this. */
    void abandon() {
        files.abandon();
    }

    @Override
    public void close() {
        files.close();
    }
}
