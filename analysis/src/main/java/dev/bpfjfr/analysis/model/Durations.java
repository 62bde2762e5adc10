package dev.bpfjfr.analysis.model;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.protocol.catalog.RequestEvents;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** Any number of durations. Each is kept to within 1%, in memory that does not grow with their number. */
public final class Durations {
    private static final int SIGNIFICANT_BITS = 8;

    private final Map<Long, long[]> counts = new HashMap<>();
    private long count;
    private long nanos;

    public void add(long duration) {
        int dropped = Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(duration) - SIGNIFICANT_BITS);
        addBucket(duration >> dropped << dropped | (1L << dropped) >> 1, 1);
    }

    /** For durations that have been rounded already. */
    public void addBucket(long duration, long times) {
        counts.computeIfAbsent(duration, first -> new long[1])[0] += times;
        count += times;
        nanos += duration * times;
    }

    /** Adds those that a {@code kernel.RequestSummary} counts. */
    public void addAll(Event summary) {
        for (JsonElement bucket : JsonParser.parseString(
                        Objects.requireNonNullElse(summary.text(RequestEvents.HISTOGRAM), "[]"))
                .getAsJsonArray()) {
            JsonArray pair = bucket.getAsJsonArray();
            addBucket(pair.get(0).getAsLong(), pair.get(1).getAsLong());
        }
    }

    public long count() {
        return count;
    }

    /** Of them all. */
    public long nanos() {
        return nanos;
    }

    /** The shortest duration that at least this share of them does not exceed. */
    public long percentile(int percent) {
        long left = (count * percent + 99) / 100;
        for (Map.Entry<Long, long[]> bucket : new TreeMap<>(counts).entrySet()) {
            left -= bucket.getValue()[0];
            if (left <= 0) {
                return bucket.getKey();
            }
        }
        return 0;
    }
}
