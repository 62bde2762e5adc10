package dev.bpfjfr.collector.core;

import dev.bpfjfr.linux.process.CurrentThread;
import dev.bpfjfr.protocol.TokenBucket;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Lets the poller outrank the application while it takes little CPU time. Among thousands of runnable threads, its fair
 * share would not drain the rings. Only the poller's thread may use this.
 */
final class PollerPriority {
    /** 1% of a core. */
    private static final long CPU_NANOS_PER_SECOND = TimeUnit.MILLISECONDS.toNanos(10);

    /** Enough for a chunk's end with ten thousand threads. */
    private static final long BURST_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private final TokenBucket budget = new TokenBucket(CPU_NANOS_PER_SECOND, BURST_NANOS, System::nanoTime);
    private long chargedUpTo = CurrentThread.cpuTime();
    private @Nullable Runnable lower = CurrentThread.lowerWakeupLatency();

    void adjust() {
        long now = CurrentThread.cpuTime();
        // Time at the ordinary priority runs up no debt, or a flood of records would be paid for long after its end.
        long balance = budget.spend(
                lower != null ? now - chargedUpTo : Math.min(now - chargedUpTo, Math.max(0, budget.balance())));
        chargedUpTo = now;
        if (lower != null && balance <= 0) {
            lower.run();
            lower = null;
        } else if (lower == null && balance > BURST_NANOS / 10) {
            lower = CurrentThread.lowerWakeupLatency();
        }
    }

    void restore() {
        if (lower != null) {
            lower.run();
        }
    }
}
