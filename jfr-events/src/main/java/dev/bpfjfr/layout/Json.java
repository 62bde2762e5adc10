package dev.bpfjfr.layout;

import com.google.gson.stream.JsonWriter;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;

/** Builds the JSON text that stands for lists and structures in event fields. */
public final class Json {
    public interface Content {
        void writeTo(JsonWriter json) throws IOException;
    }

    private Json() {}

    public static String text(Content content) {
        StringWriter text = new StringWriter();
        try {
            content.writeTo(new JsonWriter(text));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }
}
