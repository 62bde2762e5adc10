package dev.bpfjfr.jmc;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import org.openjdk.jmc.common.item.IItemCollection;
import org.openjdk.jmc.flightrecorder.CouldNotLoadRecordingException;
import org.openjdk.jmc.flightrecorder.JfrLoaderToolkit;

/** Opens recording files, compressed or not. */
public final class Recordings {
    private Recordings() {}

    public static IItemCollection load(Path file) throws RecordingException {
        if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
            throw failure(
                    file,
                    Files.exists(file) ? "it is not a file that this user may read" : "there is no such file",
                    "Check the path and its owner.");
        }
        try {
            if (Files.size(file) == 0) {
                throw failure(file, "it is empty", "A JVM writes it at exit; until then, use 'jcmd PID JFR.dump'.");
            }
            return JfrLoaderToolkit.loadEvents(file.toFile());
        } catch (IOException | CouldNotLoadRecordingException | RuntimeException e) {
            throw failure(
                    file,
                    "it is not a recording, or is truncated ("
                            + Objects.toString(e.getMessage(), e.getClass().getSimpleName()) + ")",
                    "Copy or dump it again.");
        }
    }

    private static RecordingException failure(Path file, String cause, String remedy) {
        return new RecordingException("Cannot read " + file + ": " + cause + ". " + remedy);
    }
}
