package dev.bpfjfr.analysis.event;

import dev.bpfjfr.analysis.RecordingException;
import dev.bpfjfr.analysis.interval.Interval;
import java.util.List;

/** A recording, which can be read more than once. Several threads may read times in it at once. */
public interface EventSource {
    /** So many bytes of it hold the events that ended in that time. */
    record Extent(long start, long end, long bytes) implements Interval {}

    void read(EventSink sink) throws RecordingException;

    /** Gives the sink the events that overlap a time, and perhaps others. Long ones may be missing until all has been read once. */
    default void read(Interval time, EventSink sink) throws RecordingException {
        read(sink);
    }

    /** Empty for a recording that is in memory anyway. */
    default List<Extent> extents() {
        return List.of();
    }
}
