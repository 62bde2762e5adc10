package dev.bpfjfr.protocol;

import java.util.function.LongSupplier;

/** A budget that refills at a steady rate, up to a burst. It starts full. Any thread may use it. */
public final class TokenBucket {
    private final double perNano;
    private final long burst;
    private final LongSupplier nanoTime;
    private double balance;
    private long refilledAt;

    public TokenBucket(long perSecond, long burst, LongSupplier nanoTime) {
        this.burst = burst;
        this.nanoTime = nanoTime;
        perNano = perSecond / 1e9;
        balance = (double) burst;
        refilledAt = nanoTime.getAsLong();
    }

    public long burst() {
        return burst;
    }

    public long balance() {
        return spend(0);
    }

    /** Returns the balance. Overspending leaves it negative, so that the average holds. */
    public synchronized long spend(long tokens) {
        long now = nanoTime.getAsLong();
        balance = Math.min((double) burst, Math.min((double) burst, balance + (now - refilledAt) * perNano) - tokens);
        refilledAt = now;
        return (long) balance;
    }

    /** How long it takes to reach a balance; 0 if it has. */
    public long nanosUntil(long wanted) {
        return (long) (Math.max(0, wanted - balance()) / perNano);
    }
}
