package dev.bpfjfr.it.support;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Runs the jar's commands as a user without privileges would. */
public record Commands(Path directory, String... flags) {
    public Child.Result run(Object... arguments) throws Exception {
        Stream<Object> java = Stream.of(
                        Stream.<Object>of(
                                "setpriv", "--bounding-set=-all", Jdk.V17.tool("java"), "-XX:TieredStopAtLevel=1"),
                        Stream.<Object>of((Object[]) flags),
                        Stream.<Object>of("-jar", Built.JAR))
                .flatMap(part -> part);
        return Child.run(directory, Stream.concat(java, Stream.of(arguments)).toArray());
    }

    public JsonObject json(Object... arguments) throws Exception {
        return JsonParser.parseString(run(Stream.concat(Stream.of(arguments), Stream.of("--json"))
                                .toArray())
                        .quietOutput())
                .getAsJsonObject();
    }

    public static List<JsonObject> objects(JsonObject parent, String list) {
        return parent.getAsJsonArray(list).asList().stream()
                .map(JsonElement::getAsJsonObject)
                .toList();
    }

    /** The share of the planted program's samples that {@code annotate} puts on its loop. */
    public double shareOfHotLines(Path recording) throws Exception {
        JsonObject annotated = json("annotate", recording, "costly");
        long hot = objects(annotated, "functions").stream()
                .flatMap(function -> objects(function, "lines").stream())
                .filter(line -> line.get("source").getAsString().contains("/* hot */"))
                .mapToLong(line -> line.get("samples").getAsLong())
                .sum();
        return (double) hot / annotated.get("samples").getAsLong();
    }
}
