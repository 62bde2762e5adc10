package dev.bpfjfr.collector.core;

import dev.bpfjfr.linux.process.CurrentThread;
import java.time.Duration;
import java.util.function.LongSupplier;

/** A token bucket of CPU time, for work whose amount the agent does not decide. Any thread may use it. */
public final class CpuBudget {
    private final double shareOfCore;
    private final long burstNanos;
    private final long reserveNanos;
    private final LongSupplier wallClock;
    private final LongSupplier threadClock;
    private double balance;
    private long refilledAt;

    /**
     * @param shareOfCore the long-term average, as 0.005 for half a percent
     * @param burst the most that can be saved up, and what it begins with
     * @param reserve the last part of the burst, in which {@link #isLow} holds
     */
    public CpuBudget(double shareOfCore, Duration burst, Duration reserve) {
        this(shareOfCore, burst, reserve, System::nanoTime, CurrentThread::cpuTime);
    }

    CpuBudget(double shareOfCore, Duration burst, Duration reserve, LongSupplier wallClock, LongSupplier threadClock) {
        this.shareOfCore = shareOfCore;
        burstNanos = burst.toNanos();
        reserveNanos = reserve.toNanos();
        this.wallClock = wallClock;
        this.threadClock = threadClock;
        balance = (double) burstNanos;
        refilledAt = wallClock.getAsLong();
    }

    /** Charges one thread's CPU time to the budget, from its creation on. Only that thread may use it. */
    public final class Meter {
        private long chargedUpTo = threadClock.getAsLong();

        private Meter() {}

        public void charge() {
            long now = threadClock.getAsLong();
            spend(now - chargedUpTo);
            chargedUpTo = now;
        }
    }

    public Meter newMeter() {
        return new Meter();
    }

    /** Whether only the reserve is left, so that the work should go on in a cheaper way. */
    public boolean isLow() {
        return spend(0) < reserveNanos;
    }

    public boolean isSpent() {
        return spend(0) <= 0;
    }

    /** Forgives what was charged so far. */
    public synchronized void refill() {
        balance = (double) burstNanos;
    }

    /** Returns the balance. Work that overran leaves it negative, so that the average holds. */
    private synchronized double spend(long nanos) {
        long now = wallClock.getAsLong();
        balance = Math.min((double) burstNanos, balance + (now - refilledAt) * shareOfCore) - nanos;
        refilledAt = now;
        return balance;
    }
}
