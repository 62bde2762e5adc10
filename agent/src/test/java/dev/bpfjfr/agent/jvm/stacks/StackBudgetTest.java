package dev.bpfjfr.agent.jvm.stacks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.protocol.messages.Throttle;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StackBudgetTest {
    private static final long MS = 1_000_000;
    private static final long LEAST_AGE = 8 * MS;

    private long now;
    private final StackBudget budget =
            new StackBudget(new Throttle(Throttle.DEFAULT_PER_SECOND, true, false), 2, () -> now);

    /** Whether a stall of that age, with that many threads queued ahead of it, gets its stack now. */
    private boolean isDue(long age, int queuedAhead) {
        return budget.due(now - age, LEAST_AGE, StackBudget.estimate(queuedAhead), now) <= now;
    }

    /** Asks for a stack each millisecond for a minute, of a stall of that age. Returns how many were granted. */
    private long flood(long age, long cost, int bytes) {
        long granted = 0;
        for (long end = now + 60_000 * MS; now < end; now += MS) {
            if (isDue(age, 0)) {
                budget.spend(cost);
                budget.reserve(0);
                budget.spendBytes(bytes);
                granted++;
            }
        }
        return granted;
    }

    @ParameterizedTest
    @ValueSource(longs = {100_000, 5 * MS, 100 * MS})
    void stacksTakeUnderTwoPercentOfACoreWhateverEachCosts(long cost) {
        assertThat(flood(5000 * MS, cost, 0) * cost).isBetween(100 * MS, 1200 * MS);
    }

    @Test
    void deepStacksFillNoMoreThanFiveMegabytesAMinute() {
        assertThat(flood(5000 * MS, 0, 8000) * 8000).isBetween(4_000_000L, 5_000_000L);
    }

    @Test
    void aFloodOfShortStallsLeavesEnoughForALongOne() {
        flood(15 * MS, 200_000, 400);

        assertThat(isDue(99 * MS, 16)).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"300, 150", "430, 2600"})
    void theCostOfLookingAtAStallDoesNotPutItsStackOff(long spentMillis, long dueWithinMillis) {
        budget.spend(spentMillis * MS);
        long start = now;
        long due = budget.due(start, LEAST_AGE, StackBudget.estimate(0), now);
        assertThat(due - start).isBetween(2 * LEAST_AGE, dueWithinMillis * MS);

        now = due;
        budget.spend(20 * MS);

        assertThat(budget.due(start, LEAST_AGE, StackBudget.estimate(0), now)).isEqualTo(due);
        assertThat(budget.due(start + 1, LEAST_AGE, StackBudget.estimate(0), now))
                .as("the next stall pays for it")
                .isGreaterThan(due + LEAST_AGE);
    }

    @Test
    void aDeepRunQueueAllowsOneCostlyRequestAtATime() {
        budget.noteThreads(0, 2000);
        assertThat(isDue(5000 * MS, 2000)).isTrue();

        budget.reserve(StackBudget.estimate(2000));
        assertThat(isDue(4000 * MS, 2000)).as("another stall").isFalse();
    }

    @ParameterizedTest
    @CsvSource({"99, false", "100, true"})
    void manyStallsAtOnceAreAFloodBeforeAnyHasEnded(int stalled, boolean isFlood) {
        budget.noteThreads(stalled, 0);
        budget.spend(50 * MS);

        assertThat(isDue(5000 * MS, 0)).isEqualTo(!isFlood);
    }

    @Test
    void twentyStallsASecondInAFrameworkAllGetStacks() {
        for (int stall = 0; stall < 10_000; stall++, now += 50 * MS) {
            assertThat(budget.age(LEAST_AGE)).isEqualTo(LEAST_AGE);
            budget.spend(500_000);
            budget.spendBytes(3500);
            budget.noteEvent();
        }
    }

    @Test
    void withoutAThrottleBytesAreFree() {
        budget.setThrottled(false);
        budget.spendBytes(Integer.MAX_VALUE);

        assertThat(budget.age(LEAST_AGE)).isEqualTo(LEAST_AGE);
    }

    @Test
    void inAFloodCopiedStacksLoseTheirOuterFramesFirst() {
        List<String> frames = IntStream.range(0, 150)
                .mapToObj(i -> "com.acme.orders.service.OrderService.step:" + i)
                .toList();
        String whole = String.join("\n", frames);
        assertThat(budget.affordable(frames, 20 * MS)).isEqualTo(whole);

        long bytes = 0;
        for (int i = 0; i < 60 * 50; i++) {
            // A period's stalls come together.
            now += i % 50 == 0 ? 1000 * MS : 0;
            String stack = budget.affordable(frames, 20 * MS);
            assertThat(whole).startsWith(stack);
            assertThat(stack.lines()).hasSizeGreaterThan(10);
            bytes += stack.length();
        }

        assertThat(bytes).isLessThan(5_000_000);
    }
}
