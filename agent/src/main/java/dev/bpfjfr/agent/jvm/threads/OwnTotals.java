package dev.bpfjfr.agent.jvm.threads;

import dev.bpfjfr.linux.process.CurrentThread;
import dev.bpfjfr.linux.time.KernelClock;
import dev.bpfjfr.protocol.threads.Phase;
import dev.bpfjfr.protocol.threads.ThreadStates;
import dev.bpfjfr.protocol.threads.ThreadTotals;
import dev.bpfjfr.protocol.waits.WaitTable;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Reads the totals of the platform thread that uses it. As a rule that takes no system call, and allocates nothing. */
public final class OwnTotals {
    private static final long SEARCH_INTERVAL = TimeUnit.SECONDS.toNanos(1);

    /** The thread's totals at one instant. */
    public static class Reading {
        public long time;
        public long runQueueNanos;
        public long sleepNanos;
        public WaitTable.@Nullable Row waits;

        /** Null if the totals are not known. */
        private @Nullable ThreadStates source;

        private long trackedSince;

        /** Totals start again when the hooks are attached again, or when another source takes over. */
        public final boolean isComparableTo(Reading other) {
            return source != null && source.equals(other.source) && trackedSince == other.trackedSince;
        }
    }

    private final ThreadStateSources sources;
    private final ThreadTotals totals = new ThreadTotals();
    private int tid;
    private @Nullable ThreadStates source;
    private ThreadStates.@Nullable Reader reader;
    private long lastSearch;

    /** The latest phase whose end the source missed, and that end. Finding it takes a system call. */
    private long stalePhaseStart = Long.MIN_VALUE;

    private long resumedAt;

    public OwnTotals(ThreadStateSources sources) {
        this.sources = sources;
    }

    /** 0 before the first reading. */
    public int tid() {
        return tid;
    }

    /** Makes a system call the first time. A search can look at every thread, so one that fails is not repeated at once. */
    public void findReaderIfDue() {
        ThreadStates current = sources.current();
        if (current.equals(source) && (reader != null || System.nanoTime() - lastSearch < SEARCH_INTERVAL)) {
            return;
        }
        tid = tid != 0 ? tid : CurrentThread.id();
        lastSearch = System.nanoTime();
        reader = current.find(tid);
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
    }

    private void readTimes(Reading reading) {
        if (reader != null && !(sources.current().equals(source) && reader.read(totals))) {
            reader = null;
        }
        boolean known = reader != null && totals.phase != Phase.UNKNOWN;
        reading.source = known ? source : null;
        reading.time = known ? KernelClock.toNanoTime(totals.time) : System.nanoTime();
        if (known && totals.phase != Phase.RUNNING) {
            // This thread is running, so the source has missed a switch. The thread's own clock tells how long ago.
            if (stalePhaseStart != totals.phaseStart) {
                stalePhaseStart = totals.phaseStart;
                resumedAt = totals.time - (CurrentThread.cpuTime() - totals.cpuClockAtLastSwitch);
            }
            totals.rewindTo(resumedAt);
        }
        reading.trackedSince = totals.trackedSince;
        reading.runQueueNanos = totals.runQueueNanos;
        reading.sleepNanos = totals.sleepNanos;
    }
}
