package dev.bpfjfr.analysis.model;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.event.EventSink;
import dev.bpfjfr.protocol.catalog.RequestEvents;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;

/** The counts and durations of all requests, from {@code kernel.RequestSummary}. */
public final class RequestTotals implements EventSink {
    /** The requests of one name. */
    public static final class Named {
        private final String name;
        private final NavigableMap<Long, Long> countsByNanos = new TreeMap<>();

        private Named(String name) {
            this.name = name;
        }

        public String name() {
            return name;
        }

        public long count() {
            return countsByNanos.values().stream().mapToLong(Long::longValue).sum();
        }

        long nanos() {
            return countsByNanos.entrySet().stream()
                    .mapToLong(bucket -> bucket.getKey() * bucket.getValue())
                    .sum();
        }

        /** The shortest duration that at least this share of them does not exceed. */
        public long percentile(int percent) {
            long left = (count() * percent + 99) / 100;
            for (Map.Entry<Long, Long> bucket : countsByNanos.entrySet()) {
                left -= bucket.getValue();
                if (left <= 0) {
                    return bucket.getKey();
                }
            }
            return 0;
        }
    }

    private final Map<String, Named> byName = new TreeMap<>();

    RequestTotals() {}

    @Override
    public Consumer<Event> forType(String type) {
        return type.equals(RequestEvents.SUMMARY.name()) ? this::add : IGNORE;
    }

    private void add(Event summary) {
        Named named = byName.computeIfAbsent(String.valueOf(summary.text(RequestEvents.NAME)), Named::new);
        for (JsonElement bucket : JsonParser.parseString(
                        Objects.requireNonNullElse(summary.text(RequestEvents.HISTOGRAM), "[]"))
                .getAsJsonArray()) {
            JsonArray pair = bucket.getAsJsonArray();
            named.countsByNanos.merge(pair.get(0).getAsLong(), pair.get(1).getAsLong(), Long::sum);
        }
    }

    /** Those that took the most time in all come first. */
    public List<Named> all() {
        return byName.values().stream()
                .sorted(Comparator.comparingLong(Named::nanos).reversed())
                .toList();
    }

    public long count() {
        return byName.values().stream().mapToLong(Named::count).sum();
    }
}
