package dev.bpfjfr.agent.options;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A malformed or unknown option. */
public final class OptionException extends Exception {
    OptionException(String option, String problem) {
        this(option, null, 0, problem);
    }

    OptionException(String option, @Nullable Path file, int line, String problem) {
        super("Bad option '" + option + "'" + (file == null ? "" : " in " + file + ", line " + line) + ": " + problem);
    }
}
