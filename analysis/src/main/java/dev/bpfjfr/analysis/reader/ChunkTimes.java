package dev.bpfjfr.analysis.reader;

import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.event.EventSource;
import dev.bpfjfr.analysis.interval.Interval;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** When the events of a chunk ended, as far as its header and a pass over them show. */
final class ChunkTimes {
    /** A chunk that is larger than several segments may have most of its events in a moment. */
    private static final long LARGE_BYTES = 24 << 20;

    private static final long BYTES_PER_BIN = 1 << 16;

    final Chunks.Chunk chunk;
    private final long start;
    private final long nanos;
    private final long[] eventsByTime;
    private long earliestEnd;
    private long latestEnd;

    ChunkTimes(Chunks.Chunk chunk) {
        this.chunk = chunk;
        start = chunk.header().startNanos();
        nanos = Math.max(1, chunk.header().durationNanos());
        earliestEnd = start;
        latestEnd = start + nanos;
        eventsByTime = new long
                [chunk.header().size() < LARGE_BYTES ? 1 : (int) (chunk.header().size() / BYTES_PER_BIN)];
    }

    long start() {
        return start;
    }

    long bytes() {
        return chunk.header().size();
    }

    /** @param mayBeLate the agent writes some events seconds after their end, and so in a later chunk */
    void add(Event event, boolean mayBeLate) {
        if (mayBeLate) {
            earliestEnd = Math.min(earliestEnd, event.end());
            latestEnd = Math.max(latestEnd, event.end());
        }
        if (eventsByTime.length > 1) {
            eventsByTime[
                    (int) Math.max(
                            0,
                            Math.min(
                                    eventsByTime.length - 1,
                                    (double) (event.end() - start) / nanos * eventsByTime.length))]++;
        }
    }

    Interval ends() {
        return new Interval.Span(earliestEnd, latestEnd);
    }

    /** Its bytes, shared out over its time as its events are. */
    Stream<EventSource.Extent> extents() {
        long events = LongStream.of(eventsByTime).sum();
        int bins = events == 0 ? 1 : eventsByTime.length;
        return IntStream.range(0, bins)
                .mapToObj(bin -> new EventSource.Extent(
                        start + (long) ((double) nanos * bin / bins),
                        start + (long) ((double) nanos * (bin + 1) / bins),
                        events == 0 ? bytes() : (long) ((double) bytes() * eventsByTime[bin] / events)));
    }
}
