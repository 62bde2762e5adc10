package dev.bpfjfr.agent.options;

import dev.bpfjfr.collector.probes.ProbeSettings;
import dev.bpfjfr.linux.perf.CounterSpec;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** What {@code threshold=} and {@code counters=} apply to. */
public abstract sealed class TimedOptions permits ProbeOptions, MethodOptions {

    private List<CounterSpec> counters = List.of();
    private Duration threshold = Duration.ZERO;

    void apply(String word, Option option) throws OptionException {
        if (word.equals("threshold")) {
            threshold = option.asDuration();
            return;
        }
        Set<CounterSpec> all = new LinkedHashSet<>(counters);
        for (String counter : option.asText().split("\\+", -1)) {
            all.add(option.asCounter(counter.strip()));
        }
        if (all.size() > ProbeSettings.MAX_COUNTERS) {
            throw option.bad("a probe or method can read at most " + ProbeSettings.MAX_COUNTERS + " counters.");
        }
        counters = List.copyOf(all);
    }

    /** As the user named them. See {@link Options#counters()}. */
    public List<CounterSpec> counters() {
        return counters;
    }

    public Duration threshold() {
        return threshold;
    }
}
