package dev.bpfjfr.agent.jvm.recording;

import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A JVM that has claimed a {@code file=}: one line of a {@link RunList}.
 *
 * @param repository where its chunks are. Null before its recording starts, and once the file is written
 */
public record Run(long pid, @Nullable Path repository) {
    /** Null if the line is malformed. */
    static @Nullable Run parse(String line) {
        String[] words = line.split(" ", 2);
        try {
            return new Run(Long.parseLong(words[0]), words.length < 2 ? null : Path.of(words[1]));
        } catch (NumberFormatException | InvalidPathException e) {
            return null;
        }
    }

    String asLine() {
        return pid + (repository == null ? "" : " " + repository) + "\n";
    }

    /** True unless they are known to be gone: this user may have no access to the directories above. */
    public boolean mayHaveChunks() {
        return repository != null && !Files.notExists(repository);
    }
}
