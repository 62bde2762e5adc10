package dev.bpfjfr.analysis.event;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the fields that hold a list as JSON text. */
public final class JsonLists {
    private JsonLists() {}

    public static List<JsonObject> objects(@Nullable String json) {
        return json == null
                ? List.of()
                : JsonParser.parseString(json).getAsJsonArray().asList().stream()
                        .map(JsonElement::getAsJsonObject)
                        .toList();
    }
}
