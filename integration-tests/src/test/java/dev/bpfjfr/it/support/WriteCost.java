package dev.bpfjfr.it.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import jdk.jfr.consumer.RecordedEvent;

/** The {@code write_cost} sample, which two architectures run. */
public final class WriteCost {
    private WriteCost() {}

    public static String options(String machine, String counter) {
        return "load=" + Built.sample(machine, "write_cost") + ",var.target_pid=%p,maps.counters.event=" + counter;
    }

    /** Checks the writer's 50 events, and returns those that began and ended on one CPU. */
    public static List<RecordedEvent> counted(Recorded recorded) {
        List<RecordedEvent> writes = recorded.on("writer", "bpf.write_cost.writes");
        assertThat(writes).hasSize(50).allSatisfy(write -> {
            long span = write.getLong("timestamp_ns") - write.getLong("start_ns");
            assertThat(write.getDuration().toNanos()).isPositive().isCloseTo(span, within(span / 50));
        });
        List<RecordedEvent> counted = writes.stream()
                .filter(write -> write.getLong("counter_delta") != Long.MIN_VALUE)
                .toList();
        assertThat(counted).hasSizeGreaterThan(25).allMatch(write -> write.getLong("counter_delta") > 0);
        return counted;
    }
}
