package dev.bpfjfr.agent.options;

/** A malformed or unknown option. */
public final class OptionException extends Exception {
    OptionException(String option, String problem) {
        super("Bad option '" + option + "': " + problem);
    }
}
