package dev.bpfjfr.agent.jvm.sampling;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.jfr.hotspot.ProcFile;

/** The sampling thread's own totals. They tell what its work costs, and for how long it was stopped, as in a GC pause. */
final class SamplerClock {
    /** A timer can be this late without a pause. */
    private static final long SLACK_NANOS = 5_000_000;

    /** The most that a running thread's CPU time lags. */
    private static final long TICK_NANOS = 10_000_000;

    private final SchedStat latest = new SchedStat();
    private final SchedStat before = new SchedStat();
    private final ProcFile file;
    private long cpuAtPassStart;
    private long plannedNanos;
    private long pausedNanos;
    private long pausedBeforePass;

    SamplerClock(ProcFile.Opener files) {
        file = requireNonNull(files.open("/proc/thread-self/schedstat"));
        restart();
    }

    /** The time until now is not to be counted. */
    void restart() {
        latest.read(file);
        cpuAtPassStart = latest.cpuNanos;
    }

    /** The thread is about to park this long. */
    void plan(long nanos) {
        plannedNanos += nanos;
    }

    /** Returns the CPU time since the pass before began. */
    long startPass() {
        pausedBeforePass = pausedNanos;
        read();
        long used = latest.cpuNanos - cpuAtPassStart;
        cpuAtPassStart = latest.cpuNanos;
        return used;
    }

    private void read() {
        before.set(latest);
        latest.read(file);
        long overslept = latest.sleepNanos() - before.sleepNanos() - plannedNanos;
        pausedNanos += overslept > SLACK_NANOS ? overslept : 0;
        plannedNanos = 0;
    }

    /** A running total of the time that it has slept against its plan. */
    long pausedNanos() {
        if (System.nanoTime() - latest.time - plannedNanos > SLACK_NANOS) {
            read();
        }
        return pausedNanos;
    }

    /** Likewise, as the pass before this one ended. */
    long pausedBeforePass() {
        return pausedBeforePass;
    }

    /** The time since an instant in this pass, without most of any pause or wait for a CPU. */
    long workSince(long start) {
        long nanos = System.nanoTime() - start;
        if (nanos > TICK_NANOS) {
            read();
        }
        return Math.min(nanos, latest.cpuNanos - cpuAtPassStart + TICK_NANOS);
    }
}
