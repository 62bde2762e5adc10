package dev.bpfjfr.protocol.catalog;

import dev.bpfjfr.protocol.layout.Field;
import dev.bpfjfr.protocol.layout.Layout;
import dev.bpfjfr.protocol.layout.Unit;

/** The {@code kernel.*} event types that are not stalls. */
public final class KernelEvents {
    public static final String PREFIX = "kernel.";

    public static final Field ON_CPU_TIME = Field.number("onCpuTime", "On CPU", "Running", Unit.NANOSECONDS);
    public static final Field RUN_QUEUE_TIME = Field.number(
            "runQueueTime",
            "Run Queue",
            "Runnable but not running, with throttling and what a hypervisor took",
            Unit.NANOSECONDS);
    public static final Field BLOCKED_TIME =
            Field.number("blockedTime", "Blocked", "Asleep, for whatever reason", Unit.NANOSECONDS);
    public static final Field IDLE_TIME = Field.number(
            "idleTime", "Idle", "The part of the blocked time that was waiting for work", Unit.NANOSECONDS);
    public static final Field MAJOR_FAULTS = Field.number(
            "majorFaults", "Major Faults", "Only without BPF, and only for the threads that work in pauses", Unit.NONE);

    public static final Layout THREAD_SUMMARY = type(
                    "ThreadSummary", "Thread Summary", "Where all of a thread's time went in a period", "Threads")
            .add(ON_CPU_TIME, RUN_QUEUE_TIME, BLOCKED_TIME, IDLE_TIME, MAJOR_FAULTS)
            .build(true);

    public static final Field METHOD =
            Field.text("method", "Method", "As method= spells it, with any pattern filled in");
    static final String IF_KNOWN = ". Absent if it was not measured";

    /** See {@link WaitTotal#toJson}. */
    public static final Field WAITS =
            Field.text("waits", "Waits", "Their totals by cause and target, as JSON" + IF_KNOWN);

    static final Field TIMES_ARE_ESTIMATED = CommonFields.ESTIMATED.describedAs(
            "The three times are not exact. Each total of waits has a mark of its own");

    /** See {@link CounterFields} for the fields that options add. */
    public static final Layout METHOD_CALL = type(
                    "MethodCall", "Method Call", "Where the time of one call went", "Threads")
            .add(
                    METHOD,
                    ON_CPU_TIME.describedAs("Running" + IF_KNOWN),
                    RUN_QUEUE_TIME.describedAs("Runnable but not running" + IF_KNOWN),
                    BLOCKED_TIME.describedAs("Asleep, for whatever reason" + IF_KNOWN),
                    WAITS,
                    TIMES_ARE_ESTIMATED)
            .build(true);

    public static final Field LOCAL_ADDRESS = Field.text("localAddress", "Local Address", "With its port");
    public static final Field REMOTE_ADDRESS = Field.text("remoteAddress", "Remote Address", "With its port");
    public static final Field TCP_STATE = Field.text("state", "State", "Of the connection");
    public static final Layout TCP_RETRANSMIT = type(
                    "TcpRetransmit", "TCP Retransmit", "One of the JVM's sockets sent a segment again", "Network")
            .add(LOCAL_ADDRESS, REMOTE_ADDRESS, TCP_STATE)
            .build(true);

    private KernelEvents() {}

    static Layout.Builder type(String name, String label, String description, String category) {
        return Layout.of(PREFIX + name, label, description, "Linux Kernel", category);
    }
}
