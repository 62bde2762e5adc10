package dev.bpfjfr.bench.workloads;

import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;

/** Counts a turn's units of work, which any thread may complete. */
final class Latencies {
    private final Recorder recorder = new Recorder(3);
    private Histogram turn = recorder.getIntervalHistogram();

    void completed(long startNanos) {
        recorder.recordValue(System.nanoTime() - startNanos);
    }

    Turn endTurn() {
        turn = recorder.getIntervalHistogram(turn);
        return new Turn(turn.getTotalCount(), turn.getValueAtPercentile(99));
    }
}
