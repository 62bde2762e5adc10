package dev.bpfjfr.agent.options;

import dev.bpfjfr.linux.perf.CounterSpec;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** One {@code probe=}, with the options that follow it. */
public final class ProbeOptions {
    public static final int MAX_COUNTERS = 4;

    private final ProbeSpec spec;
    private List<CounterSpec> counters = List.of();
    private Duration threshold = Duration.ZERO;
    private boolean wholeHost;

    ProbeOptions(ProbeSpec spec) {
        this.spec = spec;
    }

    void apply(String word, Option option) throws OptionException {
        if (word.equals("scope")) {
            wholeHost = option.asWord("jvm", "host").equals("host");
        } else if (!(spec instanceof ProbeSpec.Call)) {
            throw option.bad(spec + " is an instant. Use it after a syscall:, kcall: or ucall: probe.");
        } else if (word.equals("threshold")) {
            threshold = option.asDuration();
        } else {
            Set<CounterSpec> all = new LinkedHashSet<>(counters);
            for (String counter : option.asText().split("\\+", -1)) {
                all.add(option.asCounter(counter.strip()));
            }
            if (all.size() > MAX_COUNTERS) {
                throw option.bad("a probe can read at most " + MAX_COUNTERS + " counters.");
            }
            counters = List.copyOf(all);
        }
    }

    public ProbeSpec spec() {
        return spec;
    }

    /** As the user named them. See {@link Options#resolve}. */
    public List<CounterSpec> counters() {
        return counters;
    }

    public Duration threshold() {
        return threshold;
    }

    public boolean wholeHost() {
        return wholeHost;
    }
}
