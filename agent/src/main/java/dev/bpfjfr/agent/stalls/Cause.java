package dev.bpfjfr.agent.stalls;

/** The kinds of stall, in the order and with the numbers of {@code enum kind} in {@code stalls/records.h}. */
enum Cause {
    QUEUE_WAIT(0),
    THROTTLE(1),
    PAGE_FAULT(2),
    BLOCKED(3),
    RECLAIM(4);

    final int number;

    Cause(int number) {
        this.number = number;
    }
}
