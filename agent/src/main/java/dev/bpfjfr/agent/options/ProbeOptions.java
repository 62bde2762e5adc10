package dev.bpfjfr.agent.options;

/** One {@code probe=}, with the options that follow it. */
public final class ProbeOptions extends TimedOptions {
    private final ProbeSpec spec;
    private boolean wholeHost;

    ProbeOptions(ProbeSpec spec) {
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

    public ProbeSpec spec() {
        return spec;
    }

    public boolean wholeHost() {
        return wholeHost;
    }
}
