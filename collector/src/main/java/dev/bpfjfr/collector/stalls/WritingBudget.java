package dev.bpfjfr.collector.stalls;

import dev.bpfjfr.collector.core.CpuBudget;
import java.time.Duration;

/**
 * What the events of a period may cost at the default rate or a lower one. A rate alone bounds neither, as the size
 * of an event depends on its kernel stack, and its CPU time on the machine. See "The budget" in docs/stalls.md.
 */
final class WritingBudget {
    private static final double SHARE_OF_CORE = 0.006;
    private static final Duration BURST = Duration.ofMillis(25);

    /** Of stalls without their Java stacks. */
    private static final int MAX_BYTES = 64_000;

    /** These many are written whatever CPU time they take. */
    private static final int LEAST_STALLS = 100;

    private static final int LEAST_SUMMARIES = 50;

    private final CpuBudget cpu = new CpuBudget(SHARE_OF_CORE, BURST, Duration.ZERO);
    private final boolean applies;
    private CpuBudget.Meter meter = cpu.newMeter();

    /** @param applies false if the user asked for more events */
    WritingBudget(boolean applies) {
        this.applies = applies;
    }

    /** The thread's CPU time counts from here. */
    void begin() {
        meter = cpu.newMeter();
    }

    void end() {
        meter.charge();
    }

    /** @param isFlood whether the period has more stalls than the rate allows, so that it is a selection in any case */
    boolean allowsStall(int written, long bytes, boolean isFlood) {
        return !applies || (bytes < MAX_BYTES && (!isFlood || written < LEAST_STALLS || hasCpuTime()));
    }

    boolean allowsSummary(int written) {
        return !applies || written < LEAST_SUMMARIES || hasCpuTime();
    }

    private boolean hasCpuTime() {
        meter.charge();
        return !cpu.isSpent();
    }
}
