package dev.bpfjfr.protocol.catalog;

import dev.bpfjfr.protocol.layout.Field;
import dev.bpfjfr.protocol.layout.Layout;
import dev.bpfjfr.protocol.layout.Unit;

/** The event types for the counters of the JVM's cgroup and network namespace, which stand in while BPF is refused. */
public final class ContainerEvents {
    public static final Field THROTTLED_TIME = Field.number(
            "throttledTime",
            "Throttled Time",
            "How long the quota held threads back, summed over CPUs",
            Unit.NANOSECONDS);
    public static final Field THROTTLED_PERIODS =
            Field.number("throttledPeriods", "Throttled Periods", "In how many periods the quota ran out", Unit.NONE);
    public static final Field QUOTA = Field.number("quota", "Quota", "The CPU time for each period", Unit.NANOSECONDS);
    public static final Field QUOTA_PERIOD =
            Field.number("quotaPeriod", "Quota Period", "Its length", Unit.NANOSECONDS);
    public static final Field CGROUP = Field.text("cgroup", "Control Group", "As the JVM's cgroup namespace names it");

    public static final Layout THROTTLE = KernelEvents.type(
                    "CgroupThrottle",
                    "Cgroup Throttle",
                    "The JVM's cgroup ran out of its CPU quota within this time",
                    "Container")
            .add(CGROUP, THROTTLED_TIME, THROTTLED_PERIODS, QUOTA, QUOTA_PERIOD)
            .build(false);

    public static final Field MEMORY_TIME = Field.number(
            "memoryTime", "Memory Pressure", "How long at least one task was stalled for memory", Unit.NANOSECONDS);
    public static final Field IO_TIME = Field.number(
            "ioTime", "I/O Pressure", "How long at least one task was stalled for storage", Unit.NANOSECONDS);
    public static final Field HOST_WIDE = Field.flag(
            "hostWide", "Host-wide", "The two times are those of the whole host, as the cgroup has none of its own");
    public static final Field MEMORY_LIMIT_HITS = Field.number(
            "memoryLimitHits",
            "Memory Limit Hits",
            "How often the cgroup had to reclaim memory at its limit",
            Unit.NONE);

    public static final Layout PRESSURE = KernelEvents.type(
                    "CgroupPressure",
                    "Cgroup Pressure",
                    "What the JVM's cgroup lacked of memory and storage in a period",
                    "Container")
            .add(CGROUP, MEMORY_TIME, IO_TIME, HOST_WIDE, MEMORY_LIMIT_HITS)
            .build(false);

    public static final Field RETRANSMITS =
            Field.number("retransmits", "Retransmits", "TCP segments that were sent again", Unit.NONE);
    public static final Field LISTEN_OVERFLOWS = Field.number(
            "listenOverflows", "Listen Overflows", "Attempts to connect that a full backlog dropped", Unit.NONE);
    public static final Field SHARED =
            Field.flag("shared", "Shared", "Other processes have TCP sockets in the namespace, or that is not known");

    public static final Layout NETWORK = KernelEvents.type(
                    "NetworkSummary",
                    "Network Summary",
                    "TCP's troubles in the JVM's network namespace in a period",
                    "Container")
            .add(RETRANSMITS, LISTEN_OVERFLOWS, SHARED)
            .build(false);

    private ContainerEvents() {}
}
