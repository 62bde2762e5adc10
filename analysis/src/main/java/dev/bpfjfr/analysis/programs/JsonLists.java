package dev.bpfjfr.analysis.programs;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the fields that hold a list as JSON text. */
final class JsonLists {
    private JsonLists() {}

    static List<JsonObject> objects(@Nullable String json) {
        return json == null
                ? List.of()
                : JsonParser.parseString(json).getAsJsonArray().asList().stream()
                        .map(JsonElement::getAsJsonObject)
                        .toList();
    }
}
