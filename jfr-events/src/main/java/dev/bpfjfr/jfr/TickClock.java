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

    /** Both clocks at one instant, give or take {@code error} nanoseconds. */
    private record Anchor(long nanos, long ticks, long error) {}

    /** How the clocks relate, for {@code interval} nanoseconds from the anchor. The slope is 0 until it is measured. */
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
        // A user's record can hold any time, so the real clock is checked too.
        return last.ticksPerNano == 0
                || (nanos - last.anchor.nanos > last.interval
                        && nanoTime.getAsLong() - last.anchor.nanos > last.interval);
    }

    /** Measures again, unless another thread just has. The interval grows only as fast as the slope's precision does. */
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
        // Where ticks are nanoseconds, durations come out exact.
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
        // JFR takes a start of 0 for "now".
        return ticks == 0 ? 1 : ticks;
    }

    long duration(long nanos) {
        // JFR takes a duration of 0 for "until now".
        return Math.max(1, fit.span(nanos));
    }

    /**
     * What a reader gets for a duration of this length. The parts of a duration go through this, so that they add up to it
     * even where JFR's declared rate is off.
     */
    long asRead(long nanos) {
        return nanos == Numbers.ABSENT || declaredTicksPerNano == 0
                ? nanos
                : (long) (fit.span(nanos) / declaredTicksPerNano);
    }

    long nanos(long ticks) {
        return (long) (ticks / fit.ticksPerNano);
    }
}
