package dev.bpfjfr.analysis.model;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.bpfjfr.analysis.event.JsonLists;
import dev.bpfjfr.protocol.catalog.CauseId;
import dev.bpfjfr.protocol.catalog.CommonFields;
import dev.bpfjfr.protocol.catalog.StallCause.Fields;
import dev.bpfjfr.protocol.catalog.WaitDetail;
import dev.bpfjfr.protocol.catalog.WaitEvents;
import dev.bpfjfr.protocol.catalog.WaitKind;
import dev.bpfjfr.protocol.catalog.WaitTotal;
import dev.bpfjfr.protocol.layout.Field;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the fields that hold kinds or totals of waits as JSON. */
public final class WaitJson {
    private WaitJson() {}

    static List<WaitKind> kinds(@Nullable String json) {
        return JsonLists.objects(json).stream().map(WaitJson::kind).toList();
    }

    /** Null if the field is absent. */
    public static @Nullable List<WaitTotal> totals(@Nullable String json) {
        return json == null ? null : totals(JsonParser.parseString(json).getAsJsonArray());
    }

    static List<WaitTotal> totals(JsonArray json) {
        return json.asList().stream()
                .map(JsonElement::getAsJsonObject)
                .map(total -> new WaitTotal(
                        kind(total),
                        total.get(WaitEvents.COUNT.name()).getAsLong(),
                        total.get(WaitEvents.WAIT_TIME.name()).getAsLong(),
                        total.has(CommonFields.ESTIMATED.name())))
                .toList();
    }

    private static WaitKind kind(JsonObject json) {
        return new WaitKind(
                new CauseId(json.get(Fields.CAUSE.name()).getAsString()),
                text(json, Fields.TARGET),
                text(json, Fields.SYSCALL),
                WaitDetail.ofId(text(json, Fields.DETAIL)),
                json.has(Fields.IDLE.name()),
                json.has(Fields.TIMED_OUT.name()));
    }

    private static @Nullable String text(JsonObject json, Field field) {
        return json.has(field.name()) ? json.get(field.name()).getAsString() : null;
    }
}
