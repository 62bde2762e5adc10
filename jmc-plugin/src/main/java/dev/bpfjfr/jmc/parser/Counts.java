package dev.bpfjfr.jmc.parser;

import dev.bpfjfr.protocol.catalog.AgentEvents;
import dev.bpfjfr.protocol.catalog.ContainerEvents;
import dev.bpfjfr.protocol.catalog.KernelEvents;
import dev.bpfjfr.protocol.catalog.ProbeEvents;
import dev.bpfjfr.protocol.catalog.ProgramEvents;
import dev.bpfjfr.protocol.catalog.WaitEvents;
import dev.bpfjfr.protocol.layout.Field;
import java.util.List;
import java.util.Map;

/** The {@code long} fields that count something. JMC takes a plain long for an id, which it can neither sum nor chart. */
public final class Counts {
    private static final Map<String, List<Field>> BY_TYPE = Map.of(
            ProbeEvents.COUNTER.name(), List.of(ProbeEvents.COUNTER_VALUE, ProbeEvents.COUNTER_CHANGE),
            WaitEvents.SUMMARY.name(), List.of(WaitEvents.COUNT),
            WaitEvents.LISTEN_OVERFLOW.name(), List.of(WaitEvents.COUNT),
            KernelEvents.THREAD_SUMMARY.name(), List.of(KernelEvents.MAJOR_FAULTS),
            ContainerEvents.THROTTLE.name(), List.of(ContainerEvents.THROTTLED_PERIODS),
            ContainerEvents.PRESSURE.name(), List.of(ContainerEvents.MEMORY_LIMIT_HITS),
            ContainerEvents.NETWORK.name(), List.of(ContainerEvents.RETRANSMITS, ContainerEvents.LISTEN_OVERFLOWS),
            AgentEvents.DATA_LOSS.name(), List.of(AgentEvents.LOSS_COUNT),
            ProgramEvents.STATISTICS.name(), List.of(ProgramEvents.RUN_COUNT));

    private Counts() {}

    static boolean includes(String type, String field) {
        return BY_TYPE.getOrDefault(type, List.of()).stream()
                .anyMatch(count -> count.name().equals(field));
    }

    public static boolean includes(Field field) {
        return BY_TYPE.values().stream().anyMatch(counts -> counts.contains(field));
    }
}
