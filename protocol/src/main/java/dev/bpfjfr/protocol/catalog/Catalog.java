package dev.bpfjfr.protocol.catalog;

import dev.bpfjfr.protocol.layout.Layout;
import java.util.List;
import java.util.stream.Stream;

/** All event types whose names do not come from the user's input. */
public final class Catalog {
    private Catalog() {}

    public static List<Layout> types() {
        return Stream.concat(
                        Stream.of(StallCause.values()).map(StallCause::layout),
                        Stream.of(
                                OmittedEvent.LAYOUT,
                                KernelEvents.TCP_RETRANSMIT,
                                KernelEvents.THREAD_SUMMARY,
                                KernelEvents.METHOD_CALL,
                                RequestEvents.REQUEST,
                                RequestEvents.SUMMARY,
                                VirtualEvents.LIST,
                                WaitEvents.SUMMARY,
                                WaitEvents.LIST,
                                WaitEvents.SAMPLE,
                                WaitEvents.WAKEUP,
                                WaitEvents.LISTEN_OVERFLOW,
                                ContainerEvents.THROTTLE,
                                ContainerEvents.PRESSURE,
                                ContainerEvents.NETWORK,
                                ProgramEvents.LOAD,
                                ProgramEvents.UNLOAD,
                                ProgramEvents.PROGRAM,
                                ProgramEvents.REFERENCES,
                                ProgramEvents.FUNCTION,
                                ProgramEvents.BTF,
                                ProgramEvents.STATISTICS,
                                ProgramEvents.SAMPLE,
                                ProgramEvents.SAMPLE_COUNT,
                                ProbeEvents.PROBE,
                                ProbeEvents.CALL,
                                ProbeEvents.COUNTER,
                                ProbeEvents.PRINT,
                                ProbeEvents.MAP_ENTRY,
                                AgentEvents.VERSION,
                                AgentEvents.FEATURE,
                                AgentEvents.DATA_LOSS))
                .toList();
    }

    /** Whether the agent writes an event type, be it one of these or one that is named after a map or a tracepoint. */
    public static boolean isAgentType(String name) {
        return name.startsWith("bpf.") || name.startsWith(KernelEvents.PREFIX);
    }
}
