package dev.bpfjfr.agent.options;

import dev.bpfjfr.collector.probes.ProbeSettings;
import dev.bpfjfr.collector.probes.ProbeSpec;

/** Parses one {@code probe=}, with the options that follow it. */
final class ProbeOptions extends TimedOptions {
    private final ProbeSpec spec;
    private final StackOption stack;
    private boolean wholeHost;

    ProbeOptions(ProbeSpec spec, StackOption stack) {
        this.stack = stack;
        this.spec = spec;
    }

    @Override
    void apply(String word, Option option) throws OptionException {
        if (word.equals("scope")) {
            wholeHost = option.asWord("jvm", "host").equals("host");
        } else if (spec instanceof ProbeSpec.Call) {
            super.apply(word, option);
        } else {
            throw option.bad(spec + " is an instant. Use it after a syscall:, kcall: or ucall: probe.");
        }
    }

    ProbeSettings settings() {
        return new ProbeSettings(spec, wholeHost, threshold(), counters(), stack.mode());
    }
}
