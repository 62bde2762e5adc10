package dev.bpfjfr.collector.stalls;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class DistinctEndsTest {
    @Test
    void noEndIsNearAnotherOrNearAStart() {
        DistinctEnds times = new DistinctEnds();

        long[] instants = LongStream.range(0, 300)
                .flatMap(i -> LongStream.of(times.start(5_000_000 + i * 70), times.end(5_000_000 + i * 70)))
                .toArray();

        assertThat(IntStream.range(0, 300).mapToLong(i -> instants[2 * i + 1]))
                .allMatch(end -> LongStream.of(instants)
                                .filter(other -> Math.abs(other - end) < 512)
                                .count()
                        == 1);
    }
}
