package dev.bpfjfr.it.support;

import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import java.util.List;
import java.util.stream.Collectors;
import jdk.jfr.consumer.RecordedEvent;

/** Reads the lists of a program's last {@code bpf.Program} event. */
public record Listings(Recorded recorded) {
    /** @param program its id or name */
    public RecordedEvent last(Object program) {
        List<RecordedEvent> all =
                recorded.where("bpf.Program", program instanceof String ? "programName" : "programId", program);
        return all.get(all.size() - 1);
    }

    /** Each item's values, joined by "|". Null if the field is absent. */
    public List<String> list(Object program, String field) {
        String json = last(program).getString(field);
        return json == null
                ? null
                : JsonParser.parseString(json).getAsJsonArray().asList().stream()
                        .map(Listings::values)
                        .toList();
    }

    private static String values(JsonElement item) {
        return item.getAsJsonObject().asMap().values().stream()
                .map(value -> value.isJsonNull() ? "-" : value.getAsString())
                .collect(Collectors.joining("|"));
    }

    public List<String> attachments(Object program) {
        return list(program, "attachments");
    }
}
