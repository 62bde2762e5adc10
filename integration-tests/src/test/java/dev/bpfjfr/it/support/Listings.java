package dev.bpfjfr.it.support;

import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import jdk.jfr.consumer.RecordedEvent;

/** Reads a program's lists from the last event that has the field. A program is given by its id or name. */
public record Listings(Recorded recorded) {
    private RecordedEvent last(String type, Object program) {
        List<RecordedEvent> all =
                recorded.where(type, program instanceof String ? "programName" : "programId", program);
        return all.isEmpty() ? null : all.get(all.size() - 1);
    }

    public RecordedEvent last(Object program) {
        return Objects.requireNonNull(last("bpf.Program", program), "it is not listed");
    }

    /** Each item's values, joined by "|". Null if the field is absent. */
    public List<String> list(Object program, String field) {
        RecordedEvent event = last(program).hasField(field) ? last(program) : last("bpf.ProgramReferences", program);
        String json = event == null ? null : event.getString(field);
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
