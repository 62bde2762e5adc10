package dev.bpfjfr.agent.jvm.recording;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.jspecify.annotations.Nullable;

/** The directory in which JFR keeps the chunks of every running recording. */
final class Repository {
    private Repository() {}

    /** Null until JFR has made it, which it does for the first recording. */
    static @Nullable String current() {
        return System.getProperty("jdk.jfr.repository");
    }

    /** JFR lets anyone read it, and the agent's events have kernel addresses and other processes' names. */
    static void makePrivate() {
        String directory = current();
        try {
            if (directory != null) {
                Files.setPosixFilePermissions(Path.of(directory), PosixFilePermissions.fromString("rwx------"));
            }
        } catch (IOException e) {
            // It is gone, or its file system has no modes.
        }
    }
}
