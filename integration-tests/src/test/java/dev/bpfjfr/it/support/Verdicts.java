package dev.bpfjfr.it.support;

import com.google.gson.JsonObject;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What {@code report --json} says of a recording. */
public record Verdicts(List<JsonObject> all) {
    public static Verdicts of(Path directory, Path recording) throws Exception {
        return new Verdicts(Commands.objects(new Commands(directory).json("report", recording), "verdicts"));
    }

    public static Verdicts since(Instant start, Path directory, Path recording) throws Exception {
        return new Verdicts(
                Commands.objects(new Commands(directory).json("report", recording, "--from", start), "verdicts"));
    }

    /** A rule's severity, summary, explanation and solution, in one line. */
    public String text(String rule) {
        JsonObject verdict = all.stream()
                .filter(each -> each.get("rule").getAsString().equals("bpfjfr." + rule))
                .findFirst()
                .orElseThrow();
        return Stream.of("severity", "summary", "explanation", "solution")
                .map(part ->
                        verdict.get(part).isJsonNull() ? "" : verdict.get(part).getAsString())
                .collect(Collectors.joining(" "));
    }
}
