package dev.bpfjfr.analysis.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.protocol.catalog.CauseId;
import dev.bpfjfr.protocol.catalog.WaitKind;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StallSumsTest {
    private static Stall stall(String path, long start, long end) {
        Activity.Stalled activity = Activity.Stalled.of(new WaitKind(CauseId.FILE, path, "read", null, false, false));
        return new Stall(Models.WORKER, start, end, 0, false, Stall.Details.ofTotal(activity, end - start, false));
    }

    @Test
    void endlessSubjectsKeepTheirTotalsAndTheWorstItsName() {
        StallSums sums = new StallSums();
        IntStream.range(0, 50_000).forEach(i -> sums.add(stall("/data/" + i, 0, 10), Interval.Span.ALWAYS));
        sums.add(stall("/late", 0, 5000), Interval.Span.ALWAYS);
        IntStream.range(0, 50_000).forEach(i -> sums.add(stall("/more/" + i, 0, 10), Interval.Span.ALWAYS));

        StallTotal<StallTime> all = StallTotal.of(sums.all());

        assertThat(sums.all()).hasSizeLessThan(5000);
        assertThat(List.of(all.count(), all.nanos(), all.omittedCount())).containsExactly(100_001L, 1_005_000L, 0L);
        assertThat(all.longest().subject()).isEqualTo("/late");
    }

    @Test
    void aStallInTwoSegmentsCountsOnce() {
        StallSums sums = new StallSums();
        for (Interval owned : List.of(new Interval.Span(0, 100), new Interval.Span(100, 200))) {
            sums.add(stall("/data", 60, 130), owned);
        }

        assertThat(sums.all()).containsExactly(stall("/data", 60, 130));
    }
}
