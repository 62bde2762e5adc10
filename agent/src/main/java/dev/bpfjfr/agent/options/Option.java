package dev.bpfjfr.agent.options;

import dev.bpfjfr.linux.Spelling;
import dev.bpfjfr.linux.perf.CounterSpec;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** One {@code key=value}, without its quotes. */
record Option(String key, String value) {
    OptionException bad(String problem) {
        return new OptionException(key + "=" + value, problem);
    }

    boolean asSwitch() throws OptionException {
        return asWord("on", "off").equals("on");
    }

    /** The value as one of {@code words}, in any case. True and false stand for on and off. */
    String asWord(String... words) throws OptionException {
        String word = switch (value.toLowerCase(Locale.ROOT)) {
            case "true" -> "on";
            case "false" -> "off";
            default -> value.toLowerCase(Locale.ROOT);
        };
        if (!Arrays.asList(words).contains(word)) {
            throw bad("that is not one of its values. " + Spelling.choose(word, List.of(words), ""));
        }
        return word;
    }

    String asText() throws OptionException {
        if (value.isEmpty()) {
            throw bad("it needs a value.");
        }
        return value;
    }

    Path asPath() throws OptionException {
        try {
            return Path.of(asText());
        } catch (InvalidPathException e) {
            throw bad("that is not a path (" + e.getReason() + ").");
        }
    }

    CounterSpec asCounter() throws OptionException {
        try {
            return CounterSpec.parse(asText());
        } catch (IllegalArgumentException e) {
            throw bad(e.getMessage() + ".");
        }
    }
}
