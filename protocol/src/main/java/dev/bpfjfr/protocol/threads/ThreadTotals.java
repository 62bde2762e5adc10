package dev.bpfjfr.protocol.threads;

/**
 * Where one thread's time has gone, from {@link #trackedSince} to {@link #time}. What is in no total was on a CPU. It is
 * mutable so that a timed method call allocates nothing. Instants are nanoseconds on the host's CLOCK_MONOTONIC.
 */
public final class ThreadTotals {

    public Phase phase = Phase.UNKNOWN;

    /** Two readings can be subtracted only if they come from one source and agree on this. */
    public long trackedSince;

    public long time;
    public long runQueueNanos;

    /** Includes {@link #idleNanos}. */
    public long sleepNanos;

    public long idleNanos;
}
