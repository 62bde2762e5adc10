package dev.bpfjfr.protocol.layout;

import com.google.gson.stream.JsonWriter;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.Collection;

/** Builds the JSON text that stands for lists and structures in event fields. */
public final class Json {
    public interface Content {
        void writeTo(JsonWriter json) throws IOException;
    }

    public interface Members<T> {
        void writeTo(JsonWriter json, T item) throws IOException;
    }

    private Json() {}

    /** A list with one object for each item. */
    public static <T> String objects(Collection<T> items, Members<T> members) {
        return text(json -> writeObjects(json, items, members));
    }

    public static <T> void writeObjects(JsonWriter json, Collection<T> items, Members<T> members) throws IOException {
        json.beginArray();
        for (T item : items) {
            members.writeTo(json.beginObject(), item);
            json.endObject();
        }
        json.endArray();
    }

    public static String text(Content content) {
        StringWriter text = new StringWriter();
        try {
            content.writeTo(new JsonWriter(text));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    public static void writeTexts(JsonWriter json, Collection<String> texts) throws IOException {
        json.beginArray();
        for (String text : texts) {
            json.value(text);
        }
        json.endArray();
    }
}
