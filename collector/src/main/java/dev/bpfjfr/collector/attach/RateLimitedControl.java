package dev.bpfjfr.collector.attach;

import dev.bpfjfr.protocol.messages.Control;
import dev.bpfjfr.protocol.stacks.StackLayout;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntSupplier;

/** Rate-limits the JVM's requests with a token bucket, so that it cannot exhaust the privileged side's memory or CPU. */
final class RateLimitedControl implements Control {
    private static final int MAX_BACKLOG = 4096;
    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);
    private static final long BURST = 10 * SECOND;
    private static final long CHUNK_COST = SECOND / 20;
    private static final long SETTING_COST = SECOND / 200;

    private final Control collector;
    private final IntSupplier backlog;
    private final long[] disabledAt = new long[1024];
    private long paidUntil = System.nanoTime() - BURST;

    RateLimitedControl(Control collector, IntSupplier backlog) {
        this.collector = collector;
        this.backlog = backlog;
        Arrays.fill(disabledAt, paidUntil);
    }

    private void pay(long cost) {
        paidUntil = Math.max(paidUntil - System.nanoTime(), -BURST) + System.nanoTime() + cost;
        while (System.nanoTime() - paidUntil < 0 || backlog.getAsInt() > MAX_BACKLOG) {
            LockSupport.parkNanos(SETTING_COST);
        }
    }

    @Override
    public void snapshot(boolean newRecording) {
        pay(CHUNK_COST);
        collector.snapshot(newRecording);
    }

    @Override
    public void flush(long request, boolean chunkEnding) {
        pay(CHUNK_COST);
        collector.flush(request, chunkEnding);
    }

    @Override
    public void enable(int type, boolean enabled, long threshold, boolean thresholdIsSet) {
        long cost = SETTING_COST;
        if (!enabled) {
            // Detaching and attaching again patches the kernel's code on every CPU.
            int index = type & (disabledAt.length - 1);
            cost = System.nanoTime() - disabledAt[index] < BURST ? SECOND : cost;
            disabledAt[index] = System.nanoTime();
        }
        pay(cost);
        collector.enable(type, enabled, threshold, thresholdIsSet);
    }

    @Override
    public void copyStacks(StackLayout layout) {
        pay(SECOND);
        collector.copyStacks(layout);
    }
}
