package dev.bpfjfr.agent.stalls;

import dev.bpfjfr.agent.seam.StallRecords;
import dev.bpfjfr.layout.Layout;
import dev.bpfjfr.layout.Unit;

/** The event types of {@code stalls=}. */
final class StallLayouts {
    private static final String KERNEL = "Linux Kernel";

    private StallLayouts() {}

    static Layout of(Cause cause) {
        Layout.Builder layout = switch (cause) {
            case QUEUE_WAIT ->
                stall("RunQueueWait", "Run Queue Wait", "A runnable thread waited for a CPU")
                        .text(
                                "culpritName",
                                "Culprit",
                                "The process, or thread of this JVM, that held the CPU longest meanwhile")
                        .integer("culpritPid", "Culprit Process Id", "Absent if it is outside the JVM's PID namespace")
                        .integer("culpritHostPid", "Culprit Host Process Id", "As the host sees it")
                        .number(
                                "culpritTime",
                                "Culprit Time",
                                "How long it held the CPU, to about a millisecond a turn",
                                Unit.NANOSECONDS)
                        .integer("cpu", "CPU", "The one that the thread waited for longest");
            case THROTTLE ->
                stall("CpuThrottle", "CPU Throttle", "A runnable thread was held back by a cgroup's CPU quota")
                        .text(
                                "cgroup",
                                "Control Group",
                                "The group with the quota, from the root of the host's hierarchy")
                        .number("throttledTime", "Throttled Time", "The rest was ordinary queueing", Unit.NANOSECONDS);
            case PAGE_FAULT ->
                withSleeps(stall("PageFault", "Page Fault", "A thread waited for pages of its memory")
                        .number("address", "Address", "Of the first fault", Unit.ADDRESS)
                        .text("path", "Path", "The mapped file. Absent for other memory"));
            case BLOCKED ->
                withSleeps(stall("Blocked", "Blocked", "A thread slept in a system call")
                        .text("syscall", "System Call", "Absent if the thread was stopped, or slept outside any")
                        .text("target", "Target", "The file's path, or the socket's peer")
                        .flag("idle", "Idle", "It was a wait for work, which only idle=on records"));
            case RECLAIM ->
                stall("MemoryReclaim", "Memory Reclaim", "A thread had to free or compact memory before it got any")
                        .text("kind", "Kind", "What it did");
        };
        return layout.text(
                        StallRecords.JAVA_STACK,
                        "Java Stack",
                        "One frame a line, innermost first. Absent unless it was asked for during the stall")
                .text("kernelStack", "Kernel Stack", "One frame a line, innermost first")
                .text(StallRecords.VIRTUAL_THREAD, "Virtual Thread", "The one that the thread was carrying")
                .flag("inProgress", "In Progress", "The stall had not ended when the chunk did")
                .number("earlierTime", "Earlier Time", "How much of the stall an earlier event holds", Unit.NANOSECONDS)
                .build(true);
    }

    private static Layout.Builder stall(String name, String label, String description) {
        return Layout.of("kernel." + name, label, description, KERNEL, "Stalls").skip(StallRecords.HEADER_BYTES);
    }

    private static Layout.Builder withSleeps(Layout.Builder layout) {
        return layout.integer("sleepCount", "Sleeps", "How many were merged into this stall")
                .number("sleepTime", "Sleep Time", "Their total. The rest was spent between them", Unit.NANOSECONDS);
    }

    static Layout retransmit() {
        return Layout.of(
                        "kernel.TcpRetransmit",
                        "TCP Retransmit",
                        "One of the JVM's sockets sent a segment again",
                        KERNEL,
                        "Network")
                .text("localAddress", "Local Address", "With its port")
                .text("remoteAddress", "Remote Address", "With its port")
                .text("state", "State", "Of the connection")
                .build(true);
    }

    static Layout summary() {
        return Layout.of(
                        "kernel.ThreadSummary",
                        "Thread Summary",
                        "Where all of a thread's time went in a period",
                        KERNEL,
                        "Threads")
                .number("onCpuTime", "On CPU", "Running", Unit.NANOSECONDS)
                .number("runQueueTime", "Run Queue", "Runnable but not running, throttling included", Unit.NANOSECONDS)
                .number("blockedTime", "Blocked", "Asleep, for whatever reason", Unit.NANOSECONDS)
                .number("idleTime", "Idle", "The part of the blocked time that was waiting for work", Unit.NANOSECONDS)
                .build(true);
    }
}
