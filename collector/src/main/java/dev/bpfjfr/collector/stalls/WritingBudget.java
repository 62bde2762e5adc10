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
    private static final int LEAST_STALLS = 10;

    private static final int LEAST_SUMMARIES = 50;
    private static final int LEAST_WAIT_SUMMARIES = 10;
    private static final int LISTED_WAITS_DIVISOR = 8;

    /** A pass reads every thread's totals, which takes long if there are thousands and the JIT gets no CPU. */
    private static final double PASS_SHARE_OF_CORE = 0.002;

    private static final Duration PASS_BURST = Duration.ofMillis(25);
    private static final int MAX_SKIPPED_PASSES = 4;

    private final CpuBudget passes = new CpuBudget(PASS_SHARE_OF_CORE, PASS_BURST, Duration.ZERO);
    private final CpuBudget cpu = new CpuBudget(SHARE_OF_CORE, BURST, Duration.ZERO);
    private final boolean applies;
    private CpuBudget.Meter meter = cpu.newMeter();
    private int skippedPasses;
    private boolean isFlood;
    private boolean isSpentOnFlood;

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

    /** @param stallsPerSecond of the period that is about to be written, the omitted ones included */
    void judgePeriod(int rate, double stallsPerSecond) {
        isFlood = stallsPerSecond >= rate;
        isSpentOnFlood = applies && isFlood && !hasCpuTime();
    }

    boolean allowsStall(int written, long bytes) {
        return !applies || (bytes < MAX_BYTES && (!isFlood || written < LEAST_STALLS || hasCpuTime()));
    }

    /** How many stalls to choose from in the next period: while a flood is paid for, no more than will be written. */
    int candidates(int rate) {
        return isSpentOnFlood ? Math.min(rate, LEAST_STALLS) : rate;
    }

    /** Runs a pass that ends the threads' periods, unless the last ones were too costly or a flood has taken its share. */
    void runIfAffordable(Runnable pass) {
        if (applies && (passes.isSpent() || isSpentOnFlood) && skippedPasses < MAX_SKIPPED_PASSES) {
            skippedPasses++;
            return;
        }
        skippedPasses = 0;
        CpuBudget.Meter passMeter = passes.newMeter();
        pass.run();
        passMeter.charge();
    }

    boolean allowsSummary(int written) {
        return !applies || written < LEAST_SUMMARIES || hasCpuTime();
    }

    boolean allowsWaitSummary(int written) {
        return !applies || written < LEAST_WAIT_SUMMARIES || hasCpuTime();
    }

    /** How many waits to list in the next period. */
    int listedWaits(int rate) {
        return applies && !hasCpuTime() ? rate / LISTED_WAITS_DIVISOR : rate;
    }

    private boolean hasCpuTime() {
        meter.charge();
        return !cpu.isSpent();
    }
}
