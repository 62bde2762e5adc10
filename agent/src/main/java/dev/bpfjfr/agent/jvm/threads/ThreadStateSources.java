package dev.bpfjfr.agent.jvm.threads;

import dev.bpfjfr.protocol.threads.ThreadStates;

/**
 * Which source of thread states is in use. A collector's source, from the agent's own or from {@code attach}, takes over
 * from the one that needs no privilege, and hands back when the collector ends. Any thread may use it.
 */
public final class ThreadStateSources {
    private final ThreadStates unprivileged;
    private volatile ThreadStates current;

    public ThreadStateSources(ThreadStates unprivileged) {
        this.unprivileged = unprivileged;
        current = unprivileged;
    }

    /** Totals of different sources count from different instants, so compare the sources of two readings. */
    public ThreadStates current() {
        return current;
    }

    public void takeOver(ThreadStates source) {
        current = source;
    }

    public void handBack() {
        current = unprivileged;
    }
}
