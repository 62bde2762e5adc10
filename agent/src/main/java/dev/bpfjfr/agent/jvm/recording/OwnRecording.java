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
import jdk.jfr.Configuration;
import jdk.jfr.Recording;

/** The recording that the agent starts when the user has none, or asks for a file. */
public final class OwnRecording {

    private static final long MAX_BYTES = 250L << 20;
    private static final long MIN_BYTES_TO_START = 4 * DiskGuard.MIN_FREE_BYTES;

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
        Recording recording = new Recording(Configuration.getConfiguration("default"));
        PRIVATE_EVENTS.forEach(recording::disable);
        recording.setName("bpfjfr");
        long free = guard.freeBytes();
        if (free < MIN_BYTES_TO_START) {
            recording.close();
            return new FeatureStatus(
                    FeatureNames.RECORD, options.requiresRecording(), false, "Cannot record: " + guard.full());
        }
        // The file that is written at exit is often on the same disk.
        recording.setMaxSize(Math.min(MAX_BYTES, free / 4));
        FeatureStatus status = check(options, destination.file());
        if (status.active()) {
            try {
                recording.setDestination(destination.prepare(recording));
                recording.setDumpOnExit(true);
            } catch (IOException e) {
                status = unwritable(options, destination.file(), String.valueOf(e.getMessage()));
            }
        }
        recording.start();
        Repository.makePrivate();
        try {
            guard.watch(recording, status, destination);
        } catch (BpfException e) {
            // Unguarded, the recording could end the JVM by filling the disk.
            recording.setDestination(null);
            recording.close();
            return new FeatureStatus(
                    FeatureNames.RECORD,
                    options.requiresRecording(),
                    false,
                    e.whileTrying("record").getMessage());
        }
        return status;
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
