package dev.bpfjfr.analysis.rules;

import dev.bpfjfr.analysis.interval.IntervalSet;
import dev.bpfjfr.analysis.model.Pauses;
import dev.bpfjfr.analysis.model.RecordingModel;
import dev.bpfjfr.analysis.model.Stall;
import dev.bpfjfr.protocol.catalog.StallCause;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The JVM's pauses over a recording, and how much of them a thread that they needed was stalled. */
public final class Stretches {
    /** @param main the stall that covers the most of it */
    record Stretch(Pauses.Pause pause, long stalled, Stall main) {}

    private long pauses;
    private long pausedNanos;

    long stretched;
    long stalledNanos;

    @Nullable
    Stretch worst;

    /** A total of omitted stalls has no thread or exact time, so it cannot be matched with a pause. */
    long nearOmitted;

    Stretches() {}

    void add(RecordingModel model) {
        for (Pauses.Pause pause : model.pauses().all()) {
            if (!model.owns(pause)) {
                continue;
            }
            pauses++;
            pausedNanos += pause.nanos();
            nearOmitted +=
                    pause.nanos() >= StallCause.DEFAULT_THRESHOLD.toNanos() && model.hasOmittedAround(pause) ? 1 : 0;
            List<Stall> stalls = model.pauses().stallsIn(pause);
            if (!stalls.isEmpty()) {
                long stalled = stalls.stream()
                        .mapToLong(new IntervalSet(pause)::remove)
                        .sum();
                stretched++;
                stalledNanos += stalled;
                worst = worst == null || stalled > worst.stalled ? new Stretch(pause, stalled, stalls.get(0)) : worst;
            }
        }
    }

    public long count() {
        return pauses;
    }

    public long nanos() {
        return pausedNanos;
    }
}
