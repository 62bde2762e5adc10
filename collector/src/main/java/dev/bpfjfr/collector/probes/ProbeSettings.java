package dev.bpfjfr.collector.probes;

import dev.bpfjfr.linux.perf.CounterSpec;
import dev.bpfjfr.protocol.stacks.StackMode;
import java.time.Duration;
import java.util.List;

/**
 * What the user asked for one {@code probe=}.
 *
 * @param threshold the shortest call to record
 * @param counters to read around each call, as the user named them
 */
public record ProbeSettings(
        ProbeSpec spec, boolean wholeHost, Duration threshold, List<CounterSpec> counters, StackMode stacks) {
    public static final int MAX_COUNTERS = 4;
}
