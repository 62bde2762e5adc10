package dev.bpfjfr.agent.stalls;

/** The kinds of stall, in the order of {@code enum kind} in {@code stalls/records.h}. */
enum Cause {
    QUEUE_WAIT,
    THROTTLE,
    PAGE_FAULT,
    BLOCKED,
    RECLAIM
}
