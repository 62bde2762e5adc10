package dev.bpfjfr.it.support;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.GsonBuilder;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.Strictness;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What {@code export --format perfetto} writes. It is checked for what makes Perfetto drop a slice or an arrow. */
public record Trace(List<JsonObject> events) {
    /** Between the threads of these names. */
    public record Arrow(String from, String to) {}

    public static Trace export(Path directory, Path recording, String... options) throws Exception {
        JsonObject file = new GsonBuilder()
                .setStrictness(Strictness.STRICT)
                .create()
                .fromJson(Folded.run(directory, recording, "perfetto", options), JsonObject.class);
        Trace trace = new Trace(Commands.objects(file, "traceEvents"));
        trace.of("X").stream()
                .collect(Collectors.groupingBy(Trace::thread))
                .values()
                .forEach(Trace::assertNested);
        assertThat(trace.of("b").stream().map(event -> event.get("id2")))
                .containsExactlyElementsOf(
                        trace.of("e").stream().map(event -> event.get("id2")).toList());
        Set<List<Long>> slices = trace.of("X").stream()
                .map(slice -> List.of(thread(slice), nanos(slice, "ts")))
                .collect(Collectors.toSet());
        assertThat(Stream.concat(trace.of("s").stream(), trace.of("f").stream()))
                .allMatch(end -> slices.contains(List.of(thread(end), nanos(end, "ts"))));
        return trace;
    }

    private static void assertNested(List<JsonObject> ofThread) {
        Deque<Long> ends = new ArrayDeque<>();
        for (JsonObject slice : ofThread.stream()
                .sorted(Comparator.comparingLong((JsonObject each) -> nanos(each, "ts"))
                        .thenComparingLong(each -> -nanos(each, "dur")))
                .toList()) {
            long start = nanos(slice, "ts");
            ends.removeIf(end -> end <= start);
            assertThat(start).isNotNegative();
            assertThat(start + nanos(slice, "dur"))
                    .as("the end of %s", slice)
                    .isBetween(start, ends.isEmpty() ? Long.MAX_VALUE : ends.peek());
            ends.push(start + nanos(slice, "dur"));
        }
    }

    public static long nanos(JsonObject event, String key) {
        return event.get(key).getAsBigDecimal().movePointRight(3).longValueExact();
    }

    private static long thread(JsonObject event) {
        return event.get("tid").getAsLong();
    }

    public List<JsonObject> of(String phase) {
        return events.stream()
                .filter(event -> event.get("ph").getAsString().equals(phase))
                .toList();
    }

    public List<JsonObject> named(String phase, String start) {
        return of(phase).stream()
                .filter(event -> event.get("name").getAsString().startsWith(start))
                .toList();
    }

    public Map<Long, String> threadNames() {
        return named("M", "thread_name").stream()
                .collect(Collectors.toMap(
                        Trace::thread,
                        event -> event.getAsJsonObject("args").get("name").getAsString(),
                        (one, other) -> one));
    }

    public List<Arrow> arrows() {
        Map<Long, String> names = threadNames();
        Map<JsonElement, JsonObject> starts =
                of("s").stream().collect(Collectors.toMap(event -> event.get("id"), event -> event));
        return of("f").stream()
                .map(end -> new Arrow(names.get(thread(starts.get(end.get("id")))), names.get(thread(end))))
                .toList();
    }
}
