package dev.bpfjfr.jmc.stalls;

/** The kinds of stall. */
public enum Cause {
    RUN_QUEUE("kernel.RunQueueWait", "run queue"),
    THROTTLE("kernel.CpuThrottle", "CPU quota"),
    PAGE_FAULT("kernel.PageFault", "page fault"),
    BLOCKED("kernel.Blocked", "system call"),
    RECLAIM("kernel.MemoryReclaim", "memory reclaim");

    private final String type;
    private final String label;

    Cause(String type, String label) {
        this.type = type;
        this.label = label;
    }

    /** Of its events. */
    public String type() {
        return type;
    }

    public String label() {
        return label;
    }
}
