package dev.bpfjfr.agent.jvm.threads;

import dev.bpfjfr.protocol.threads.ThreadStates;

/**
 * Which source of thread states is in use. A collector's source, from the agent's own or from {@code attach}, takes over
 * from the one that needs no privilege, and hands back when the collector ends. Any thread may use it.
 */
public final class ThreadStateSources {
    private final boolean mayCallNatively;
    private volatile ThreadStates current = ThreadStates.NONE;
    private ThreadStates unprivileged = ThreadStates.NONE;
    private Runnable whenChanged = () -> {};
    private volatile boolean isTakenOver;

    public ThreadStateSources(boolean mayCallNatively) {
        this.mayCallNatively = mayCallNatively;
    }

    public boolean mayCallNatively() {
        return mayCallNatively;
    }

    /** Totals of different sources count from different instants, so compare the sources of two readings. */
    public ThreadStates current() {
        return current;
    }

    public boolean isTakenOver() {
        return isTakenOver;
    }

    /** @param listener is told when a collector takes over or hands back */
    public synchronized void standBy(ThreadStates source, Runnable listener) {
        unprivileged = source;
        whenChanged = listener;
        current = isTakenOver ? current : source;
    }

    public synchronized void takeOver(ThreadStates source) {
        current = source;
        isTakenOver = true;
        whenChanged.run();
    }

    public synchronized void handBack() {
        current = unprivileged;
        isTakenOver = false;
        whenChanged.run();
    }
}
