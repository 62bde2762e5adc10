package dev.bpfjfr.collector.core;

import dev.bpfjfr.linux.process.CurrentThread;
import dev.bpfjfr.protocol.TokenBucket;
import java.time.Duration;
import java.util.function.LongSupplier;

/** A token bucket of CPU time, for work whose amount the agent does not decide. Any thread may use it. */
public final class CpuBudget {
    private final TokenBucket nanos;
    private final long reserveNanos;
    private final LongSupplier threadClock;

    /**
     * @param shareOfCore the long-term average, as 0.005 for half a percent
     * @param burst the most that can be saved up, and what it begins with
     * @param reserve the last part of the burst, in which {@link #isLow} holds
     */
    public CpuBudget(double shareOfCore, Duration burst, Duration reserve) {
        this(shareOfCore, burst, reserve, System::nanoTime, CurrentThread::cpuTime);
    }

    CpuBudget(double shareOfCore, Duration burst, Duration reserve, LongSupplier wallClock, LongSupplier threadClock) {
        nanos = new TokenBucket(Math.round(shareOfCore * 1e9), burst.toNanos(), wallClock);
        reserveNanos = reserve.toNanos();
        this.threadClock = threadClock;
    }

    /** Charges one thread's CPU time to the budget, from its creation on. Only that thread may use it. */
    public final class Meter {
        private long chargedUpTo = threadClock.getAsLong();

        private Meter() {}

        public void charge() {
            long now = threadClock.getAsLong();
            nanos.spend(now - chargedUpTo);
            chargedUpTo = now;
        }
    }

    public Meter newMeter() {
        return new Meter();
    }

    /** Whether only the reserve is left, so that the work should go on in a cheaper way. */
    public boolean isLow() {
        return nanos.balance() < reserveNanos;
    }

    public boolean isSpent() {
        return nanos.balance() <= 0;
    }

    /** Forgives what was charged so far. */
    public void refill() {
        nanos.spend(nanos.balance() - nanos.burst());
    }
}
