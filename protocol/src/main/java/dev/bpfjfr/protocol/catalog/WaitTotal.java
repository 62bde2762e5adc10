package dev.bpfjfr.protocol.catalog;

import dev.bpfjfr.protocol.layout.Json;
import java.util.List;

/** The waits of one kind, added up. */
public record WaitTotal(WaitKind kind, long count, long nanos) {
    public WaitTotal plus(WaitTotal other) {
        return new WaitTotal(kind, count + other.count, nanos + other.nanos);
    }

    /** A list of objects whose keys are the fields of {@code kernel.WaitSummary}. */
    public static String toJson(List<WaitTotal> totals) {
        return Json.objects(
                totals,
                (json, total) -> total.kind
                        .writeMembers(json)
                        .name(WaitEvents.COUNT.name())
                        .value(total.count)
                        .name(WaitEvents.WAIT_TIME.name())
                        .value(total.nanos));
    }
}
