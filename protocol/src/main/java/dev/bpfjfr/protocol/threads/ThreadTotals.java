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

    /** What a hypervisor or interrupts took while the thread was on a CPU. It grows only when the thread leaves one. */
    public long stolenNanos;

    /** How often the thread has got a CPU. Only a source that samples counts that. */
    public long turns;

    /** The totals assume that the phase has lasted from here to {@link #time}. */
    public long phaseStart;

    /** Whether the phase is known to have ended without the source seeing when. */
    public boolean phaseIsStale;

    /** What the thread's own CPU clock showed when it last left a CPU. */
    public long cpuClockAtLastSwitch;

    /** Takes back the end of the present phase, so that the totals are those of an earlier instant in it. */
    public void rewindTo(long instant) {
        long excess = time - Math.max(phaseStart, Math.min(time, instant));
        time -= excess;
        runQueueNanos -= phase == Phase.QUEUED ? excess : 0;
        sleepNanos -= phase == Phase.ASLEEP || phase == Phase.IDLE ? excess : 0;
        idleNanos -= phase == Phase.IDLE ? excess : 0;
    }
}
