package dev.bpfjfr.analysis.model;

import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.protocol.catalog.StallCause;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The times when the process was stopped. Each thread has a stall for one, and they count once. */
public final class Stops {
    /** @param kind what stopped it */
    public record Stop(long start, long end, @Nullable String kind) implements Interval {}

    private Stops() {}

    /** In order of time. */
    public static List<Stop> of(RecordingModel model) {
        List<Stop> stops = new ArrayList<>();
        for (Stall stall : model.stalls(StallCause.STOPPED)) {
            Stop last = stops.isEmpty() ? null : stops.get(stops.size() - 1);
            if (last != null && stall.start() <= last.end) {
                stops.set(stops.size() - 1, new Stop(last.start, Math.max(last.end, stall.end()), last.kind));
            } else {
                stops.add(new Stop(stall.start(), stall.end(), stall.subject()));
            }
        }
        return stops;
    }

    public static long nanos(List<Stop> stops) {
        return stops.stream().mapToLong(Stop::nanos).sum();
    }
}
