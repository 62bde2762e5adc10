package dev.bpfjfr.jfr;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TickClockTest {
    private long now = 1_000_000_000;

    /** Time passes with each look at either clock, unevenly. */
    private long advance(Random random) {
        now += 20 + random.nextInt(random.nextInt(10) == 0 ? 200_000 : 40);
        return now;
    }

    @ParameterizedTest
    @ValueSource(doubles = {1.0, 2.596145, 0.025})
    void conversionStaysWithinTenMicrosecondsAtAnyTickRate(double ticksPerNano) {
        Random random = new Random(1);
        TickClock clock = new TickClock(() -> advance(random), ticksPerNano);
        for (int i = 0; i < 5000; i++) {
            long event = now - random.nextInt(20_000_000);
            if (clock.isStaleAt(event)) {
                clock.calibrate(() -> 777 + (long) (advance(random) * ticksPerNano));
            }

            assertThat((clock.instant(event) - 777) / ticksPerNano).isCloseTo(event, within(10_000.0));
            now += random.nextInt(3_000_000);
        }
        assertThat(clock.duration(0)).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(doubles = {2.6, 2.594, 2.5})
    void thePartsOfADurationReadAsTheDurationDoes(double declared) {
        Random random = new Random(1);
        TickClock clock = new TickClock(() -> advance(random), declared);
        clock.calibrate(() -> (long) (advance(random) * 2.594));
        long second = 1_000_000_000;

        long read = (long) (clock.duration(second) / declared);

        assertThat(clock.scaleToDeclaredRate(second)).isEqualTo(read);
        assertThat(clock.scaleToDeclaredRate(second / 4) + clock.scaleToDeclaredRate(second / 4 * 3))
                .isBetween(read - 2, read);
        assertThat(clock.scaleToDeclaredRate(Long.MIN_VALUE))
                .as("an absent value")
                .isEqualTo(Long.MIN_VALUE);
    }

    @ParameterizedTest
    @ValueSource(doubles = {2.6, 2.594, 2.0})
    void aThresholdReadsBackAsItWasSetHoweverInaccurateTheDeclaredRate(double declared) {
        Random random = new Random(1);
        TickClock clock = new TickClock(() -> advance(random), declared);
        clock.calibrate(() -> (long) (advance(random) * 2.594));
        long threshold = 10_000_000;
        long ticks = (long) (threshold * declared);

        assertThat(clock.nanosAtDeclaredRate(ticks)).isCloseTo(threshold, within(1L));
        assertThat(clock.nanos(ticks))
                .as("how long a stall must last to pass it")
                .isCloseTo((long) (ticks / 2.594), within(threshold / 1000));
    }
}
