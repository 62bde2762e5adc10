package dev.bpfjfr.protocol.catalog;

import com.google.gson.stream.JsonWriter;
import dev.bpfjfr.protocol.layout.Json;
import java.io.IOException;
import java.util.List;

/**
 * The waits of one kind, added up.
 *
 * @param estimated whether the figures come from samples
 */
public record WaitTotal(WaitKind kind, long count, long nanos, boolean estimated) {
    public WaitTotal(WaitKind kind, long count, long nanos) {
        this(kind, count, nanos, false);
    }

    public WaitTotal plus(WaitTotal other) {
        return new WaitTotal(kind, count + other.count, nanos + other.nanos, estimated || other.estimated);
    }

    public WaitTotal with(long otherCount, long otherNanos) {
        return new WaitTotal(kind, otherCount, otherNanos, estimated);
    }

    public WaitTotal scaled(double share) {
        return with(Math.round(count * share), (long) (nanos * share));
    }

    /** A list of objects whose keys are the fields of {@code kernel.WaitSummary}. */
    public static String toJson(List<WaitTotal> totals) {
        return Json.objects(totals, (json, total) -> total.writeMembers(json));
    }

    public void writeMembers(JsonWriter json) throws IOException {
        kind.writeMembers(json).name(WaitEvents.COUNT.name()).value(count);
        json.name(WaitEvents.WAIT_TIME.name()).value(nanos);
        json.name(CommonFields.ESTIMATED.name()).value(estimated ? Boolean.TRUE : null);
    }

    /** Adds it to the total of its kind, if the list has one. */
    public void addTo(List<WaitTotal> totals) {
        for (int i = 0; i < totals.size(); i++) {
            if (totals.get(i).kind.equals(kind)) {
                totals.set(i, totals.get(i).plus(this));
                return;
            }
        }
        totals.add(this);
    }

    /** Drops the empty ones from the list, and puts the most time first. */
    public static List<WaitTotal> ranked(List<WaitTotal> totals) {
        totals.removeIf(total -> total.nanos <= 0 && total.count <= 0);
        totals.sort((one, other) -> Long.compare(other.nanos, one.nanos));
        return totals;
    }
}
