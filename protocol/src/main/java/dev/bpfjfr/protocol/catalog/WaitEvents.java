package dev.bpfjfr.protocol.catalog;

import dev.bpfjfr.protocol.catalog.StallCause.Fields;
import dev.bpfjfr.protocol.layout.Field;
import dev.bpfjfr.protocol.layout.Layout;
import dev.bpfjfr.protocol.layout.Unit;

/** The event types that count waits of any length. docs/waits.md has the format of the list. */
public final class WaitEvents {
    public static final Field COUNT = Field.number("count", "Count", "How many there were", Unit.NONE);
    public static final Field WAIT_TIME =
            Field.number("waitTime", "Wait Time", "The sum of their lengths", Unit.NANOSECONDS);

    public static final Layout SUMMARY = KernelEvents.type(
                    "WaitSummary", "Wait Summary", "All of a thread's waits for one target in a period", "Threads")
            .add(
                    Fields.CAUSE,
                    Fields.TARGET.describedAs(
                            "The file, peer, process or cgroup. 'other' for those that found no room"),
                    COUNT,
                    WAIT_TIME,
                    Fields.SYSCALL,
                    Fields.DETAIL,
                    Fields.IDLE,
                    Fields.TIMED_OUT,
                    CommonFields.ESTIMATED)
            .build(true);

    public static final Layout SAMPLE = KernelEvents.type(
                    "WaitSample", "Wait Sample", "One of the waits that are too short to be stalls", "Threads")
            .add(Fields.CAUSE, Fields.TARGET, Fields.SYSCALL, Fields.DETAIL, Fields.TIMED_OUT)
            .add(CommonFields.COPIED_JAVA_STACK, CommonFields.ESTIMATED)
            .build(true);

    public static final Field WOKEN_THREAD_ID =
            Field.integer("wokenOsThreadId", "Woken OS Thread Id", "The thread whose wait it ended");
    public static final Layout WAKEUP = KernelEvents.type(
                    "Wakeup",
                    "Wakeup",
                    "A thread ended another's long wait for a lock, a condition or a task",
                    "Threads")
            .add(
                    WOKEN_THREAD_ID,
                    WAIT_TIME.describedAs("How long that thread had slept. Absent without BPF"),
                    CommonFields.COPIED_JAVA_STACK)
            .build(true);

    public static final Field GROUP =
            Field.text("group", "Group", "busy, or for waits marked idle: nested or outermost");
    public static final Field SHORTEST_TIME = Field.number(
            "shortestTime",
            "Shortest Time",
            "Every wait of the group of at least this length is listed",
            Unit.NANOSECONDS);
    public static final Field PERIOD_MICROS = Field.number(
            "periodMicros", "Period in Microseconds", "The duration, on the clock of the listed times", Unit.NONE);
    public static final Field KINDS = Field.text("kinds", "Kinds", "Their causes and targets, as JSON");
    public static final Field LISTED = Field.text(
            "waits", "Waits", "One a line: thread, kind, time since the last one's end, length, and any waker");

    /** Follows the length of a wait that goes on from the one before. */
    public static final char CONTINUES = '+';

    public static final Layout LIST = KernelEvents.type(
                    "WaitList", "Wait List", "The longest waits of a period, and who ended each", "Threads")
            .add(GROUP, COUNT, SHORTEST_TIME, PERIOD_MICROS, KINDS, LISTED)
            .build(false);

    public static final Field BACKLOG =
            Field.integer("backlog", "Backlog", "How many connections may wait to be accepted");

    public static final Layout LISTEN_OVERFLOW = KernelEvents.type(
                    "ListenOverflow",
                    "Listen Overflow",
                    "A listening socket dropped attempts to connect, as its backlog was full",
                    "Network")
            .add(KernelEvents.LOCAL_ADDRESS, COUNT, BACKLOG, CommonFields.ESTIMATED)
            .build(false);

    private WaitEvents() {}
}
