package dev.bpfjfr.agent.options;

import dev.bpfjfr.protocol.stacks.StackMode;
import java.util.Locale;

/** The {@code stack=} of one {@code probe=} or {@code load=}. */
final class StackOption {
    private StackMode mode = StackMode.AUTO;

    void apply(Option option) throws OptionException {
        mode = StackMode.valueOf(option.asWord("auto", "on", "off").toUpperCase(Locale.ROOT));
    }

    StackMode mode() {
        return mode;
    }
}
