package dev.bpfjfr.analysis.page;

import com.google.gson.stream.JsonWriter;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.analysis.model.Coverage;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;

/** The page's time: microseconds from an origin, and buckets of equal length. */
record Clock(Interval span) {
    /** The origin is a whole millisecond, so that the page rounds each time as the verdicts do. */
    static Clock of(Coverage coverage) {
        long origin = Math.floorDiv(coverage.start(), 1_000_000) * 1_000_000;
        return new Clock(new Interval.Span(origin, Math.max(origin + 1_000_000, coverage.end())));
    }

    long micros(long time) {
        return Math.floorDiv(time - span.start(), 1000);
    }

    int bucket(long time, int buckets) {
        return (int) Math.max(0, Math.min(buckets - 1, (double) (time - span.start()) / span.nanos() * buckets));
    }

    long startOf(int bucket, int buckets) {
        return span.start() + (long) ((double) span.nanos() * bucket / buckets);
    }

    JsonWriter write(JsonWriter out, Interval time) throws IOException {
        return out.value(micros(time.start())).value(time.nanos() / 1000);
    }

    /** The verdicts' times are in this JVM's zone, so the page keeps to that wherever it is opened. */
    void writeMembers(JsonWriter out) throws IOException {
        ZoneId zone = ZoneId.systemDefault();
        Instant start = Instant.ofEpochSecond(0, span.start());
        out.name("originMillis").value(start.toEpochMilli()).name("spanMicros").value(span.nanos() / 1000);
        out.name("zone").value(zone.getId()).name("offsets").beginArray();
        for (Instant from = start; from != null && from.isBefore(start.plusNanos(span.nanos())); ) {
            out.beginArray()
                    .value(from.toEpochMilli())
                    .value(zone.getRules().getOffset(from).getTotalSeconds())
                    .endArray();
            ZoneOffsetTransition next = zone.getRules().nextTransition(from);
            from = next == null ? null : next.getInstant();
        }
        out.endArray();
    }
}
