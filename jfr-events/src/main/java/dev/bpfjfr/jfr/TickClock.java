package dev.bpfjfr.jfr;

import dev.bpfjfr.protocol.layout.Numbers;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

/**
 * Converts {@link System#nanoTime()} to JFR's ticks, which are nanoseconds on some machines and TSC cycles on others.
 * Any thread may use it.
 */
final class TickClock {
    private static final int READINGS = 24;
    private static final long FIRST_INTERVAL = TimeUnit.MILLISECONDS.toNanos(2);
    private static final long LONGEST_INTERVAL = TimeUnit.SECONDS.toNanos(1);

    /** A simultaneous reading of both clocks, accurate to {@code error} nanoseconds. */
    private record Anchor(long nanos, long ticks, long error) {}

    /**
     * A linear mapping from nanoseconds to ticks, valid for {@code interval} nanoseconds after the anchor. The slope is
     * 0 until it is measured.
     */
    private record Fit(Anchor anchor, double ticksPerNano, long interval) {
        long span(long nanos) {
            return ticksPerNano == 1 ? nanos : (long) (nanos * ticksPerNano);
        }
    }

    private final LongSupplier nanoTime;
    private final double declaredTicksPerNano;
    private volatile Fit fit = new Fit(new Anchor(0, 0, 0), 0, FIRST_INTERVAL);

    /** @param declaredTicksPerNano the rate that readers of the recording assume, or 0 if it is not known */
    TickClock(LongSupplier nanoTime, double declaredTicksPerNano) {
        this.declaredTicksPerNano = declaredTicksPerNano;
        this.nanoTime = nanoTime;
    }

    /** Whether {@link #calibrate} must run before {@code nanos} is converted. */
    boolean isStaleAt(long nanos) {
        Fit last = fit;
        // A record from a user's BPF program can hold any timestamp, so the current time is checked too.
        return last.ticksPerNano == 0
                || (nanos - last.anchor.nanos > last.interval
                        && nanoTime.getAsLong() - last.anchor.nanos > last.interval);
    }

    /**
     * Recalibrates, unless another thread just has. A slope is used for at most twice the time over which it was
     * measured, which bounds the extrapolation error.
     */
    synchronized void calibrate(LongSupplier ticks) {
        if (!isStaleAt(nanoTime.getAsLong())) {
            return;
        }
        Anchor anchor = fit.anchor;
        if (fit.ticksPerNano == 0) {
            anchor = measure(ticks);
            while (nanoTime.getAsLong() - anchor.nanos < FIRST_INTERVAL) {
                LockSupport.parkNanos(FIRST_INTERVAL);
            }
        }
        Anchor next = measure(ticks);
        long elapsed = next.nanos - anchor.nanos;
        long ticked = next.ticks - anchor.ticks;
        // A slope that is 1 within the measurement error means that ticks are nanoseconds. Using exactly 1 then keeps
        // durations exact.
        double slope = Math.abs(ticked - elapsed) <= anchor.error + next.error ? 1 : (double) ticked / elapsed;
        fit = new Fit(next, slope, Math.min(LONGEST_INTERVAL, 2 * elapsed));
    }

    private Anchor measure(LongSupplier ticks) {
        Anchor best = new Anchor(0, 0, Long.MAX_VALUE);
        for (int i = 0; i < READINGS; i++) {
            long before = nanoTime.getAsLong();
            long reading = ticks.getAsLong();
            long error = (nanoTime.getAsLong() - before + 1) / 2;
            if (error < best.error) {
                best = new Anchor(before + error, reading, error);
            }
        }
        return best;
    }

    long instant(long nanos) {
        Fit last = fit;
        long ticks = last.anchor.ticks + last.span(nanos - last.anchor.nanos);
        // JFR would replace a start time of 0 with the current time.
        return ticks == 0 ? 1 : ticks;
    }

    long duration(long nanos) {
        // JFR would replace a duration of 0 with the time from the start until now.
        return Math.max(1, fit.span(nanos));
    }

    /**
     * The nanoseconds that a reader of the recording computes for a duration of this length. They differ from
     * {@code nanos} if JFR's declared tick rate is inaccurate. Fields that hold parts of a duration are scaled by this,
     * so that they still add up to it.
     */
    long scaleToDeclaredRate(long nanos) {
        return nanos == Numbers.ABSENT || declaredTicksPerNano == 0
                ? nanos
                : (long) (fit.span(nanos) / declaredTicksPerNano);
    }

    long nanos(long ticks) {
        return (long) (ticks / fit.ticksPerNano);
    }

    /** The nanoseconds that JFR takes these ticks for. It converts a setting to ticks at its declared rate. */
    long nanosAtDeclaredRate(long ticks) {
        return declaredTicksPerNano == 0 ? nanos(ticks) : (long) (ticks / declaredTicksPerNano);
    }
}
