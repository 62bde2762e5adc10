package dev.bpfjfr.protocol.catalog;

import dev.bpfjfr.protocol.layout.Field;
import dev.bpfjfr.protocol.layout.Layout;
import dev.bpfjfr.protocol.layout.Unit;
import java.time.Duration;
import java.util.List;

/**
 * Why a thread could not run. Each cause is one event type: the fields of its payload, then those that all stalls share.
 * A constant has the same name in {@code enum stall_cause} of the BPF programs. See "Adding a cause" in
 * docs/architecture.md.
 */
@SuppressWarnings("ImmutableEnumChecker") // Its fields are records and immutable lists.
public enum StallCause {
    RUN_QUEUE(
            CauseId.RUN_QUEUE,
            new Legend("run queue", 0xe8745f),
            type("RunQueueWait", "Run Queue Wait", "A runnable thread waited for a CPU"),
            Fields.CULPRIT_NAME,
            List.of(
                    Fields.CULPRIT_NAME,
                    Fields.CULPRIT_PID,
                    Fields.CULPRIT_HOST_PID,
                    Fields.CULPRIT_CGROUP,
                    Fields.CULPRIT_TIME,
                    Fields.SEVERAL_CULPRITS,
                    Fields.CPU,
                    Fields.CPU_IDLE_TIME)),
    THROTTLE(
            CauseId.THROTTLE,
            new Legend("CPU quota", 0xc58ad6),
            type("CpuThrottle", "CPU Throttle", "A runnable thread was held back by a cgroup's CPU quota"),
            Fields.CGROUP,
            List.of(Fields.CGROUP, Fields.THROTTLED_TIME)),
    PAGE_FAULT(
            CauseId.PAGE_FAULT,
            new Legend("page fault", 0xe6b422),
            type("PageFault", "Page Fault", "A thread waited for pages of its memory"),
            Fields.PATH,
            List.of(
                    Fields.ADDRESS,
                    Fields.PATH,
                    Fields.SLEEP_COUNT,
                    Fields.SLEEP_TIME,
                    Fields.CAUSE,
                    Fields.DETAIL,
                    Fields.HOLDER)),
    /** The analysis narrows its id down to a file, a socket or a pipe where the stall shows which. */
    BLOCKED(
            CauseId.UNKNOWN,
            new Legend("system call", 0x62a8e5),
            type("Blocked", "Blocked", "A thread slept in a system call"),
            Fields.TARGET,
            List.of(
                    Fields.SYSCALL,
                    Fields.TARGET,
                    Fields.IDLE,
                    Fields.SLEEP_COUNT,
                    Fields.SLEEP_TIME,
                    Fields.CAUSE,
                    Fields.DETAIL,
                    Fields.TIMED_OUT,
                    Fields.HOLDER)),
    RECLAIM(
            CauseId.RECLAIM,
            new Legend("memory reclaim", 0x3fb8a0),
            type("MemoryReclaim", "Memory Reclaim", "A thread had to free or compact memory before it got any"),
            Fields.RECLAIM_KIND,
            List.of(Fields.RECLAIM_KIND)),
    STOPPED(
            CauseId.STOPPED,
            new Legend("stopped", 0x9aa0a6),
            type("Stopped", "Stopped", "A thread was stopped by a signal or a debugger, or frozen with its cgroup"),
            Fields.STOP_KIND,
            List.of(Fields.STOP_KIND));

    public static final Duration DEFAULT_THRESHOLD = Duration.ofMillis(10);

    /** How the cause is shown in a chart. */
    public record Legend(String label, int rgb) {}

    /** The fields of stalls. A time span in a payload is a part of the stall's duration. */
    public static final class Fields {
        public static final Field CULPRIT_NAME = Field.text(
                "culpritName",
                "Culprit",
                "The process, or a thread of this JVM, that held the CPU longest meanwhile. The JVM's threads count as one, as do processes of one name in one cgroup");
        public static final Field CULPRIT_PID =
                Field.integer("culpritPid", "Culprit Process Id", "Absent if it is outside the JVM's PID namespace");
        public static final Field CULPRIT_HOST_PID =
                Field.integer("culpritHostPid", "Culprit Host Process Id", "As the host sees it");
        public static final Field CULPRIT_CGROUP = Field.text(
                "culpritCgroup",
                "Culprit Control Group",
                "From the root of the host's hierarchy. Absent for this JVM's threads");
        public static final Field SEVERAL_CULPRITS = Field.flag(
                "severalCulprits",
                "Several Culprits",
                "The culprit time is that of several threads or processes, of which one is named");
        public static final Field CPU_IDLE_TIME = Field.number(
                "cpuIdleTime",
                "CPU Idle Time",
                "How long the CPU ran no task, as when a hypervisor did not run it",
                Unit.NANOSECONDS);
        public static final Field CULPRIT_TIME = Field.number(
                "culpritTime",
                "Culprit Time",
                "How long it held the CPU, to about a millisecond a turn",
                Unit.NANOSECONDS);
        public static final Field CPU = Field.integer("cpu", "CPU", "The one that the thread waited for longest");
        public static final Field CGROUP = Field.text(
                "cgroup", "Control Group", "The group with the quota, from the root of the host's hierarchy");
        public static final Field THROTTLED_TIME =
                Field.number("throttledTime", "Throttled Time", "The rest was ordinary queueing", Unit.NANOSECONDS);
        public static final Field ADDRESS = Field.number("address", "Address", "Of the first fault", Unit.ADDRESS);
        public static final Field PATH = Field.text("path", "Path", "The mapped file. Absent for other memory");
        public static final Field SYSCALL =
                Field.text("syscall", "System Call", "Absent if the thread slept outside any");
        public static final Field TARGET = Field.text("target", "Target", "The file's path, or the socket's peer");
        public static final Field IDLE = Field.flag("idle", "Idle", "It was a wait for work");
        public static final Field CAUSE = Field.text("cause", "Cause", "Such as file, socket, pipe or kernel-lock");
        public static final Field DETAIL =
                Field.text("detail", "Detail", "What more the kernel showed, such as nagle or dirty-pages");
        public static final Field TIMED_OUT =
                Field.flag("timedOut", "Timed Out", "The timeout of poll or select ended it");
        public static final Field HOLDER = Field.text(
                "holder", "Holder", "The process, or thread of this JVM, that had the kernel lock as the wait began");
        public static final Field SLEEP_COUNT =
                Field.integer("sleepCount", "Sleeps", "How many were merged into this stall");
        public static final Field SLEEP_TIME = Field.number(
                "sleepTime", "Sleep Time", "Their total. The rest was spent between them", Unit.NANOSECONDS);
        public static final Field RECLAIM_KIND = Field.text("kind", "Kind", "What it did");
        public static final Field STOP_KIND = Field.text("kind", "Kind", "What stopped it");

        public static final Field VIRTUAL_THREAD =
                Field.text("virtualThread", "Virtual Thread", "The one that the thread was carrying");
        public static final Field IN_PROGRESS =
                Field.flag("inProgress", "In Progress", "The stall had not ended when the chunk did");
        public static final Field EARLIER_TIME = Field.number(
                "earlierTime", "Earlier Time", "How much of the stall an earlier event holds", Unit.NANOSECONDS);

        private Fields() {}
    }

    private final CauseId id;
    private final Legend legend;
    private final Field subject;

    private final List<Field> payload;

    private final Layout layout;

    StallCause(CauseId id, Legend legend, Layout.Builder type, Field subject, List<Field> payload) {
        this.id = id;
        this.legend = legend;
        this.subject = subject;
        this.payload = payload;
        layout = type.add(payload)
                .add(
                        CommonFields.JAVA_STACK,
                        CommonFields.KERNEL_STACK,
                        Fields.VIRTUAL_THREAD,
                        Fields.IN_PROGRESS,
                        Fields.EARLIER_TIME,
                        CommonFields.ESTIMATED)
                .build(true);
    }

    private static Layout.Builder type(String name, String label, String description) {
        return KernelEvents.type(name, label, description, "Stalls");
    }

    public CauseId id() {
        return id;
    }

    public Legend legend() {
        return legend;
    }

    /** The text field that names what the thread waited for: a process, a file, a cgroup. */
    public Field subject() {
        return subject;
    }

    /** The fields that are this cause's own. */
    public List<Field> payload() {
        return payload;
    }

    public Layout layout() {
        return layout;
    }

    /** The name of its event type. */
    public String type() {
        return layout.name();
    }
}
