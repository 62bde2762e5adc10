package dev.bpfjfr.agent.options;

import java.util.Locale;
import dev.bpfjfr.protocol.stacks.StackMode;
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
