package dev.bpfjfr.agent.jvm.sampling;

import dev.bpfjfr.jfr.hotspot.ProcFile;
import dev.bpfjfr.protocol.threads.WaitSamples;

/** One reading of a thread's {@code schedstat}. It is mutable, so that an application's thread allocates nothing. */
final class SchedStat {
    /** On the clock of {@link System#nanoTime()}. */
    long time;

    /** Of a running thread, it lags by up to a tick. */
    long cpuNanos;

    /** A wait counts only once it has ended. */
    long runQueueNanos;

    /** How often the thread has got a CPU. */
    long turns;

    private final byte[] text = new byte[64];
    private int at;

    static String pathOf(int tid) {
        return "/proc/self/task/" + tid + "/schedstat";
    }

    /** Returns false if the thread has ended. */
    boolean read(ProcFile file) {
        int length = file.read(0, text);
        if (length == 0) {
            return false;
        }
        time = System.nanoTime();
        at = 0;
        cpuNanos = nextNumber(length);
        runQueueNanos = nextNumber(length);
        turns = nextNumber(length);
        return true;
    }

    private long nextNumber(int length) {
        long number = 0;
        for (; at < length && text[at] >= '0'; at++) {
            number = 10 * number + text[at] - '0';
        }
        at++;
        return number;
    }

    /** Only the difference between two readings has a meaning. */
    long sleepNanos() {
        return time - cpuNanos - runQueueNanos;
    }

    boolean hasRunSince(SchedStat earlier) {
        return turns != earlier.turns || cpuNanos != earlier.cpuNanos;
    }

    void set(SchedStat other) {
        time = other.time;
        cpuNanos = other.cpuNanos;
        runQueueNanos = other.runQueueNanos;
        turns = other.turns;
    }

    WaitSamples.Totals totals() {
        return new WaitSamples.Totals(time, runQueueNanos, sleepNanos(), turns);
    }
}
