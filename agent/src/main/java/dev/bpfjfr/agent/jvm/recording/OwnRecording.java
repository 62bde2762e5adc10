package dev.bpfjfr.agent.jvm.recording;

import dev.bpfjfr.agent.options.Options;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.protocol.catalog.FeatureNames;
import dev.bpfjfr.protocol.messages.FeatureStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.ParseException;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import jdk.jfr.Configuration;
import jdk.jfr.Recording;
import org.jspecify.annotations.Nullable;

/** The recording that the agent starts when the user has none, or asks for a file. */
public final class OwnRecording {

    private static final long MAX_BYTES = 250L << 20;

    /** These often hold secrets, and the user did not ask for this recording's settings. */
    private static final List<String> PRIVATE_EVENTS = List.of(
            "jdk.InitialEnvironmentVariable", "jdk.InitialSystemProperty", "jdk.SystemProcess", "jdk.ProcessStart");

    private OwnRecording() {}

    public static boolean isWanted(Options options, boolean askedOnCommandLine) {
        return switch (options.recording()) {
            case ON -> true;
            case OFF -> false;
            case AUTO ->
                options.names("file")
                        || (!askedOnCommandLine
                                && ChunkFlusher.runningRecordings().isEmpty());
        };
    }

    public static FeatureStatus start(Options options, Destination destination, DiskGuard guard)
            throws IOException, ParseException {
        Configuration settings = Configuration.getConfiguration("default");
        // Under attach there is no trigger, and the JVM is to be left as it was found.
        Supplier<FeatureStatus> restart = options.trigger() != null && destination instanceof RecordingDestination
                ? () -> restart(options, settings, guard)
                : null;
        Recording recording = create(settings, guard);
        if (guard.freeBytes() < DiskGuard.MIN_BYTES_TO_START) {
            recording.close();
            try {
                if (restart != null) {
                    guard.whenThereIsRoom(restart);
                }
            } catch (BpfException e) {
                return failed(options.requiresRecording(), e);
            }
            return new FeatureStatus(
                    FeatureNames.RECORD, options.requiresRecording(), false, "Cannot record: " + guard.full());
        }
        FeatureStatus status = check(options, destination.file());
        if (status.active()) {
            try {
                recording.setDestination(destination.prepare(recording));
                recording.setDumpOnExit(true);
            } catch (IOException e) {
                status = unwritable(options, destination.file(), String.valueOf(e.getMessage()));
            }
        }
        return startGuarded(recording, status, guard, destination::repositoryChanged, restart);
    }

    private static Recording create(Configuration settings, DiskGuard guard) {
        Recording recording = new Recording(settings);
        PRIVATE_EVENTS.forEach(recording::disable);
        recording.setName("bpfjfr");
        // The file that is written at exit is often on the same disk. To JFR, 0 means no limit.
        recording.setMaxSize(Math.max(1, Math.min(MAX_BYTES, guard.freeBytes() / 4)));
        return recording;
    }

    /** For {@code trigger=} after a full disk. It has no destination, so {@code file=} keeps what led up to that. */
    private static FeatureStatus restart(Options options, Configuration settings, DiskGuard guard) {
        FeatureStatus status = new FeatureStatus(
                FeatureNames.RECORD,
                options.requiresRecording(),
                true,
                "The disk was full. Since then the agent records only for trigger=, and not to file=.",
                true,
                null);
        return startGuarded(
                create(settings, guard), status, guard, repository -> {}, () -> restart(options, settings, guard));
    }

    private static FeatureStatus startGuarded(
            Recording recording,
            FeatureStatus status,
            DiskGuard guard,
            Consumer<Path> repositoryChanged,
            @Nullable Supplier<FeatureStatus> restart) {
        recording.start();
        Repository.makePrivate();
        try {
            guard.watch(recording, status, repositoryChanged, restart);
        } catch (BpfException e) {
            // Unguarded, the recording could end the JVM by filling the disk.
            discard(recording);
            return failed(status.requested(), e);
        }
        return status;
    }

    private static void discard(Recording recording) {
        try (recording) {
            recording.setDestination(null);
        } catch (IOException e) {
            // Only a path can be refused.
        }
    }

    private static FeatureStatus failed(boolean requested, BpfException cause) {
        return new FeatureStatus(
                FeatureNames.RECORD,
                requested,
                false,
                cause.whileTrying("record").getMessage());
    }

    /** Whether the file could be written, found out without touching it. */
    public static FeatureStatus check(Options options) {
        return check(options, options.file(ProcessHandle.current().pid()));
    }

    private static FeatureStatus check(Options options, Path file) {
        Path directory = Objects.requireNonNullElse(file.toAbsolutePath().getParent(), file);
        if (Files.isDirectory(file)) {
            return unwritable(options, file, "it is a directory");
        } else if (!Files.isDirectory(directory)) {
            return unwritable(options, file, "there is no directory " + directory);
        } else if (!Files.isWritable(Files.exists(file) ? file : directory)) {
            return unwritable(options, file, "this user may not write there");
        }
        return new FeatureStatus(FeatureNames.RECORD, options.requiresRecording(), true, null);
    }

    private static FeatureStatus unwritable(Options options, Path file, String cause) {
        return new FeatureStatus(
                FeatureNames.RECORD,
                options.requiresRecording(),
                false,
                "Cannot write the recording to " + file + ": " + cause
                        + ". Choose another file=, or save this run with 'jcmd "
                        + ProcessHandle.current().pid() + " JFR.dump name=bpfjfr filename=FILE'.");
    }
}
