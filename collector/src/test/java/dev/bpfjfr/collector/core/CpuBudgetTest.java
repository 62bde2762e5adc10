package dev.bpfjfr.collector.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class CpuBudgetTest {
    private long wallMillis;
    private long cpuMillis;
    private final CpuBudget budget = new CpuBudget(
            0.005,
            Duration.ofMillis(400),
            Duration.ofMillis(50),
            () -> wallMillis * 1_000_000,
            () -> cpuMillis * 1_000_000);
    private final CpuBudget.Meter meter = budget.newMeter();

    /** Returns the CPU time that a reader with endless work gets in that time. */
    private long storm(long millis, long millisPerProgram) {
        long before = cpuMillis;
        for (long end = wallMillis + millis; wallMillis < end; wallMillis += millisPerProgram) {
            cpuMillis += budget.isSpent() ? 0 : millisPerProgram;
            meter.charge();
        }
        return cpuMillis - before;
    }

    @Test
    void aStormGetsOneBurstHoweverLongItWasQuiet() {
        wallMillis += 3_600_000;

        assertThat(storm(1000, 1)).isBetween(400L, 406L);
    }

    @Test
    void afterThatItGetsHalfAPercentEvenIfEachProgramOverruns() {
        storm(1000, 1);

        assertThat(storm(100_000, 1)).isBetween(499L, 501L);
        assertThat(storm(100_000, 20)).isBetween(480L, 520L);
    }

    @Test
    void itIsLowBeforeItIsSpentAndUntilItHasRecovered() {
        storm(360, 1);
        assertThat(budget.isLow()).isTrue();
        assertThat(budget.isSpent()).isFalse();

        storm(1000, 1);
        wallMillis += 9_000;
        assertThat(budget.isLow()).isTrue();
        wallMillis += 2_000;
        assertThat(budget.isLow()).isFalse();
    }
}
