package dev.bpfjfr.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class LongestFilterTest {
    private final LongestFilter filter = new LongestFilter(100);

    @Test
    void theLongestPassWheneverTheyCome() {
        long[] durations = new Random(1).longs(100_000, 1000, 2000).toArray();
        for (int i = 0; i < 100; i++) {
            durations[i * 1000] = 1_000_000;
        }

        long[] passed = LongStream.of(durations).filter(filter::passes).toArray();

        assertThat(LongStream.of(passed).filter(nanos -> nanos == 1_000_000)).hasSize(100);
        assertThat(passed).hasSizeLessThan(800);
    }

    @Test
    void equalDurationsPassUpToEachPeriodsLimit() {
        assertThat(LongStream.generate(() -> 5000).limit(1000).filter(filter::passes))
                .hasSize(100);
        filter.startPeriod(7);
        assertThat(LongStream.generate(() -> 5000).limit(1000).filter(filter::passes))
                .hasSize(7);
    }
}
