package dev.bpfjfr.collector.stalls;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.linux.process.CurrentThread;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WritingBudgetTest {
    /** Takes about a minute's budget. */
    private static void overspend() {
        for (long end = CurrentThread.cpuTime() + 400_000_000; CurrentThread.cpuTime() < end; ) {
            Thread.onSpinWait();
        }
    }

    private static int candidatesAfter(WritingBudget budget, int stallsPerSecond) {
        budget.judgePeriod(200, stallsPerSecond);
        return budget.candidates(200);
    }

    @ParameterizedTest
    @CsvSource({"true, 10, 2", "false, 200, 10"})
    void afterCostlyWorkFewerStallsAreChosenAndPassesAreRarer(boolean applies, int candidates, int passesInTen) {
        WritingBudget budget = new WritingBudget(applies);
        budget.begin();
        assertThat(candidatesAfter(budget, 200)).isEqualTo(200);

        budget.runIfAffordable(WritingBudgetTest::overspend);
        AtomicInteger passes = new AtomicInteger();
        for (int second = 0; second < 10; second++) {
            budget.runIfAffordable(passes::incrementAndGet);
        }

        assertThat(candidatesAfter(budget, 200)).isEqualTo(candidates);
        assertThat(passes).hasValue(passesInTen);
    }

    @ParameterizedTest
    @CsvSource({"200, 10, 2", "199, 200, 10"})
    void theLimitsOfAFloodEndWithItThoughItIsNotYetPaidFor(int stalls, int candidates, int passesInTen) {
        WritingBudget budget = new WritingBudget(true);
        budget.begin();
        overspend();
        assertThat(candidatesAfter(budget, 5000)).isEqualTo(10);
        AtomicInteger passes = new AtomicInteger();
        for (int second = 0; second < 10; second++) {
            assertThat(candidatesAfter(budget, stalls)).isEqualTo(candidates);
            assertThat(budget.allowsStall(10, 0)).isEqualTo(candidates > 10);
            budget.runIfAffordable(passes::incrementAndGet);
        }

        assertThat(passes).hasValue(passesInTen);
    }
}
