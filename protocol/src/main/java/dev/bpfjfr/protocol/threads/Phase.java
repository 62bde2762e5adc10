package dev.bpfjfr.protocol.threads;

/** What a thread is doing. A constant has the same name in {@code enum phase} of the BPF programs. */
public enum Phase {
    /** The source has yet to see the thread, so its totals mean nothing. */
    UNKNOWN,
    RUNNING,
    /** Runnable, and waiting for a CPU or for its cgroup's quota. */
    QUEUED,
    ASLEEP,
    /** Asleep in a wait for work, such as {@code futex} or {@code epoll_wait}. */
    IDLE
}
