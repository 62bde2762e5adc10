package dev.bpfjfr.agent.jvm.sampling;

import dev.bpfjfr.jfr.hotspot.ProcFile;
import dev.bpfjfr.linux.time.KernelClock;
import dev.bpfjfr.protocol.threads.Phase;
import dev.bpfjfr.protocol.threads.ThreadStates;
import dev.bpfjfr.protocol.threads.ThreadTotals;
import dev.bpfjfr.protocol.threads.WaitSamples;
import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * A platform thread that has worked for a request or a timed call. It reads its own exact totals while the budget lasts,
 * and tells the sampler when it works. Neither waits for the other.
 */
final class SampledThread implements ThreadStates.Reader {
    /** After this long a stretch of work, its end is worth an overdraft. */
    private static final long LONG_STRETCH_NANOS = 5_000_000;

    /** A reading that took longer was interrupted, so its figures are of different instants. */
    private static final long MAX_READING_NANOS = 200_000;

    final Thread thread;

    /** The sampler finds the id if the thread could not, and opens and closes the file. */
    volatile int tid;

    volatile @Nullable ProcFile schedstat;

    /** When its present work began, or 0. */
    volatile long workingSince;

    volatile long workEnded;
    volatile @Nullable WaitSamples samples;

    /** Whether the sampler has it among the active threads, or is about to. */
    final AtomicBoolean isActive = new AtomicBoolean();

    @Nullable
    SampledThread nextActivated;

    private final SampledStates states;
    private final SchedStat latest = new SchedStat();
    private final SchedStat atWorkStart = new SchedStat();
    private final SchedStat atWorkEnd = new SchedStat();

    /** When the work that {@link #atWorkEnd} is of began. 0 while that changes. */
    private volatile long endedWorkSince;

    private long latestAttempt;
    private int openStretches;

    SampledThread(SampledStates states, Thread thread, int tid) {
        this.states = states;
        this.thread = thread;
        this.tid = tid;
    }

    @Override
    public boolean read(ThreadTotals totals) {
        ProcFile file = schedstat;
        long now = System.nanoTime();
        boolean isRead = false;
        if (file != null && states.takeReading(openStretches > 0 && now - latestAttempt >= LONG_STRETCH_NANOS)) {
            for (int i = 0; i < 2 && !isRead; i++) {
                isRead = tryReading(file);
            }
        }
        latestAttempt = isRead ? latest.time : now;
        totals.phase = isRead ? Phase.RUNNING : Phase.UNKNOWN;
        totals.time = KernelClock.fromNanoTime(latestAttempt);
        totals.runQueueNanos = latest.runQueueNanos;
        totals.sleepNanos = latest.sleepNanos();
        totals.turns = latest.turns;
        return true;
    }

    private boolean tryReading(ProcFile file) {
        ThreadBean bean = states.bean();
        if (bean == null || !bean.updateCpuTime(thread)) {
            return false;
        }
        long start = System.nanoTime();
        return latest.read(file) && latest.time - start < MAX_READING_NANOS;
    }

    @Override
    public void setWorking(boolean working) {
        openStretches += working ? 1 : -1;
        if (working && openStretches == 1) {
            atWorkStart.set(latest);
            workingSince = latestAttempt;
            states.activate(this);
        } else if (openStretches == 0) {
            endedWorkSince = 0;
            VarHandle.storeStoreFence();
            atWorkEnd.set(latest);
            endedWorkSince = workingSince;
            workEnded = System.nanoTime();
            workingSince = 0;
        }
    }

    /** For the sampler. Returns false unless the thread read its totals as the work that began then did. */
    boolean copyStartOfWork(long since, SchedStat copy) {
        copy.set(atWorkStart);
        VarHandle.acquireFence();
        return copy.time == since && workingSince == since;
    }

    /** Likewise. If the thread did not read its totals at the end, the copy is of an earlier time. */
    boolean copyEndOfWork(long since, SchedStat copy) {
        boolean hasEnded = endedWorkSince == since;
        copy.set(atWorkEnd);
        VarHandle.acquireFence();
        return hasEnded && endedWorkSince == since;
    }

    @Override
    public @Nullable WaitSamples samples() {
        WaitSamples seen = samples;
        long since = workingSince;
        return seen != null && since != 0 && seen.first().time() >= since ? seen : null;
    }

    @Override
    public int tid() {
        return tid;
    }

    @Override
    public String name() {
        return thread.getName();
    }
}
