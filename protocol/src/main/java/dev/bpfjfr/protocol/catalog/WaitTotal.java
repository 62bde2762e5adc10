package dev.bpfjfr.protocol.catalog;

import com.google.gson.stream.JsonWriter;
import dev.bpfjfr.protocol.layout.Json;
import java.io.IOException;
import java.util.List;

/** The waits of one kind, added up. */
public record WaitTotal(WaitKind kind, long count, long nanos) {
    public WaitTotal plus(WaitTotal other) {
        return new WaitTotal(kind, count + other.count, nanos + other.nanos);
    }

    /** A list of objects whose keys are the fields of {@code kernel.WaitSummary}. */
    public static String toJson(List<WaitTotal> totals) {
        return Json.objects(totals, (json, total) -> total.writeMembers(json));
    }

    public void writeMembers(JsonWriter json) throws IOException {
        kind.writeMembers(json).name(WaitEvents.COUNT.name()).value(count);
        json.name(WaitEvents.WAIT_TIME.name()).value(nanos);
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
