package dev.bpfjfr.agent.jvm.threads;

import dev.bpfjfr.linux.process.CurrentThread;
import dev.bpfjfr.linux.time.KernelClock;
import dev.bpfjfr.protocol.threads.Phase;
import dev.bpfjfr.protocol.threads.ThreadStates;
import dev.bpfjfr.protocol.threads.ThreadTotals;
import dev.bpfjfr.protocol.threads.WaitSamples;
import dev.bpfjfr.protocol.waits.WaitTable;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Reads the totals of the platform thread that uses it. That allocates nothing, and with BPF as a rule takes no system call. */
public final class OwnTotals {
    private static final long SEARCH_INTERVAL = TimeUnit.SECONDS.toNanos(1);

    /** The thread's totals at one instant. */
    public static class Reading {
        public long time;
        public long runQueueNanos;
        public long sleepNanos;
        public WaitTable.@Nullable Row waits;

        /** From a source that samples: whether the totals could be read, and the samples of the thread's work so far. */
        boolean isExact;

        long turns;

        @Nullable
        WaitSamples samples;

        /** Null if the totals are not known. */
        private @Nullable ThreadStates source;

        private long trackedSince;

        /** Totals start again when the hooks are attached again, or when another source takes over. */
        public final boolean isComparableTo(Reading other) {
            return source != null && source.equals(other.source) && trackedSince == other.trackedSince;
        }

        final boolean isSampled() {
            return source != null && source.isSampled();
        }

        final WaitSamples.Totals totals() {
            return new WaitSamples.Totals(time, runQueueNanos, sleepNanos, turns);
        }
    }

    private final ThreadStateSources sources;
    private final ThreadTotals totals = new ThreadTotals();
    private final Thread thread = Thread.currentThread();
    private int tid;
    private @Nullable ThreadStates source;
    private ThreadStates.@Nullable Reader reader;
    private long lastSearch;

    /** The reader that was told that the thread works. */
    private ThreadStates.@Nullable Reader working;

    /** The latest phase whose end the source missed, and that end. Finding it takes a system call. */
    private long stalePhaseStart = Long.MIN_VALUE;

    private long resumedAt;

    public OwnTotals(ThreadStateSources sources) {
        this.sources = sources;
    }

    /** 0 before the first reading, and without native calls until the source has found it. */
    public int tid() {
        return tid != 0 || reader == null ? tid : reader.tid();
    }

    /** The kernel's name for the thread. */
    public @Nullable String name() {
        return sources.mayCallNatively() ? CurrentThread.name() : null;
    }

    /** Follows the reading at the start of the thread's outermost span, and that at its end. */
    public void setWorking(boolean isWorking) {
        if (working != null) {
            working.setWorking(false);
        }
        working = isWorking ? reader : null;
        if (working != null) {
            working.setWorking(true);
        }
    }

    /** Makes a system call the first time. A search can look at every thread, so one that fails is not repeated at once. */
    public void findReaderIfDue() {
        ThreadStates current = sources.current();
        if (current.equals(source) && (reader != null || System.nanoTime() - lastSearch < SEARCH_INTERVAL)) {
            return;
        }
        tid = tid != 0 || !sources.mayCallNatively() ? tid : CurrentThread.id();
        lastSearch = System.nanoTime();
        reader = current.findOwn(thread, tid);
        source = current;
    }

    /** The waits are read after a start's time and before an end's, so that all of them lie between the two. */
    public void readStart(Reading reading) {
        readTimes(reading);
        readWaits(reading);
    }

    public void readEnd(Reading reading) {
        readWaits(reading);
        readTimes(reading);
    }

    private void readWaits(Reading reading) {
        reading.waits = reader == null ? null : reader.readWaits(reading.waits);
        reading.samples = reader == null ? null : reader.samples();
    }

    private void readTimes(Reading reading) {
        if (reader != null && !(sources.current().equals(source) && reader.read(totals))) {
            reader = null;
        }
        boolean known = reader != null && totals.phase != Phase.UNKNOWN;
        boolean isSampled = reader != null && source != null && source.isSampled();
        reading.source = known || isSampled ? source : null;
        reading.isExact = known;
        reading.time = known || isSampled ? KernelClock.toNanoTime(totals.time) : System.nanoTime();
        if (known && totals.phase != Phase.RUNNING) {
            // This thread is running, so the source has missed a switch. The thread's own clock tells how long ago.
            if (stalePhaseStart != totals.phaseStart) {
                stalePhaseStart = totals.phaseStart;
                resumedAt = totals.time - (CurrentThread.cpuTime() - totals.cpuClockAtLastSwitch);
            }
            totals.rewindTo(resumedAt);
        }
        reading.trackedSince = isSampled ? 0 : totals.trackedSince;
        reading.turns = totals.turns;
        reading.runQueueNanos = totals.runQueueNanos;
        reading.sleepNanos = totals.sleepNanos;
    }
}
