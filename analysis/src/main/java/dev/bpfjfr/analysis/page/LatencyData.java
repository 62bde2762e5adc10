package dev.bpfjfr.analysis.page;

import com.google.gson.stream.JsonWriter;
import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.event.EventSink;
import dev.bpfjfr.analysis.model.Durations;
import dev.bpfjfr.analysis.model.RecordingSummary;
import dev.bpfjfr.analysis.model.Request;
import dev.bpfjfr.analysis.model.Requests;
import dev.bpfjfr.protocol.catalog.RequestEvents;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The count and the percentiles of requests over time, for all together and for each of the slowest endpoints. */
final class LatencyData implements EventSink {
    private static final int MOST_BUCKETS = 120;
    private static final int MOST_SERIES = 40;

    private final Clock clock;
    private final boolean ofServer;
    private final int buckets;
    private final Map<Integer, Durations> all = new TreeMap<>();
    private final Map<String, Map<Integer, Durations>> byName = new LinkedHashMap<>();

    LatencyData(Clock clock, RecordingSummary summary, List<String> names) {
        this.clock = clock;
        ofServer = summary.requestTotals().hasServer();
        // A server's requests are counted once a second.
        buckets = (int)
                Math.max(1, Math.min(MOST_BUCKETS, clock.span().nanos() / (ofServer ? 1_000_000_000 : 100_000_000)));
        names.stream().limit(MOST_SERIES).forEach(name -> byName.put(name, new TreeMap<>()));
    }

    @Override
    public Consumer<Event> forType(String type) {
        if (ofServer) {
            return type.equals(RequestEvents.SUMMARY.name())
                    ? summary -> in(String.valueOf(summary.text(RequestEvents.NAME)), summary.middle())
                            .forEach(each -> each.addAll(summary))
                    : IGNORE;
        }
        return !Requests.isRequestType(type)
                ? IGNORE
                : event -> {
                    if (Request.isOne(event)) {
                        in(Request.nameOf(event), event.end()).forEach(each -> each.add(event.duration()));
                    }
                };
    }

    private Stream<Durations> in(String name, long time) {
        return Stream.of(all, byName.get(name))
                .filter(Objects::nonNull)
                .map(series -> series.computeIfAbsent(clock.bucket(time, buckets), first -> new Durations()));
    }

    /** A series is a list of {@code [bucket, count, p50, p99]}. Those of the endpoints are in their order. */
    void write(JsonWriter out) throws IOException {
        write(out.beginObject().name("buckets").value(buckets).name("all"), all);
        out.name("endpoints").beginArray();
        for (Map<Integer, Durations> series : byName.values()) {
            write(out, series);
        }
        out.endArray().endObject();
    }

    private static void write(JsonWriter out, Map<Integer, Durations> series) throws IOException {
        out.beginArray();
        for (Map.Entry<Integer, Durations> bucket : series.entrySet()) {
            Durations durations = bucket.getValue();
            out.beginArray().value(bucket.getKey()).value(durations.count());
            out.value(durations.percentile(50) / 1000)
                    .value(durations.percentile(99) / 1000)
                    .endArray();
        }
        out.endArray();
    }
}
