package dev.bpfjfr.agent.emitter;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;

/** The directory in which JFR keeps the chunks of every running recording. */
final class Repository {
    private Repository() {}

    /** JFR lets anyone read it, and the agent's events have kernel addresses and other processes' names. */
    static void makePrivate() {
        String directory = System.getProperty("jdk.jfr.repository");
        try {
            if (directory != null) {
                Files.setPosixFilePermissions(Path.of(directory), PosixFilePermissions.fromString("rwx------"));
            }
        } catch (IOException e) {
            // It is gone, or its file system has no modes.
        }
    }
}
