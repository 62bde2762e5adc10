package dev.bpfjfr.it.support;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** An event or one of its parts, as {@code explain --json} gives it. */
public record Explained(JsonObject json) {
    /** Longest first. Checks that each event's parts add up to it, and that no part's own exceed it. */
    public static List<Explained> events(Path recording, String type, Object... options) throws Exception {
        List<Explained> events = Commands.objects(
                        new Commands(Built.ROOT.resolve("integration-tests/target"))
                                .json(Stream.concat(Stream.of("explain", recording, type), Stream.of(options))
                                        .toArray()),
                        "events")
                .stream()
                .map(Explained::new)
                .toList();
        assertThat(events).allSatisfy(event -> {
            assertThat(sum(event.parts().stream())).as("%s", event).isEqualTo(event.nanos());
            assertThat(event.below()).allMatch(part -> part.nanos() > 0 && sum(part.parts().stream()) <= part.nanos());
        });
        return events;
    }

    public static long sum(Stream<Explained> parts) {
        return parts.mapToLong(Explained::nanos).sum();
    }

    public long nanos() {
        return json.get("nanos").getAsLong();
    }

    public long count() {
        return json.get("count").getAsLong();
    }

    /** Null if it is absent. */
    public String text(String key) {
        return json.get(key).isJsonNull() ? null : json.get(key).getAsString();
    }

    public String field(String name) {
        return json.getAsJsonObject("fields").get(name).getAsString();
    }

    public String stack() {
        return json.get("stack").toString();
    }

    public List<Explained> parts() {
        return Commands.objects(json, "parts").stream().map(Explained::new).toList();
    }

    /** Its parts at any depth. */
    public Stream<Explained> below() {
        return parts().stream().flatMap(part -> Stream.concat(Stream.of(part), part.below()));
    }

    public boolean is(String cause, String subject) {
        return cause.equals(text("cause")) && (subject == null || subject.equals(text("subject")));
    }

    /** The longest part with that cause, at any depth. */
    public Explained longest(String cause) {
        return below().filter(part -> part.is(cause, null))
                .max(Comparator.comparingLong(Explained::nanos))
                .orElseThrow(() -> new AssertionError("no " + cause + " in " + json));
    }

    /**
     * The share of its waiting that went to the chosen parts, at any depth. Running, queueing and pauses are left out of
     * the whole, since they depend on what else the machine does.
     */
    public double shareOfWaiting(Predicate<Explained> chosen) {
        long busy = sum(leaves().filter(part -> part.text("cause").matches("cpu|run-queue|pause|carrier")));
        return (double) sum(below().filter(chosen)) / (nanos() - busy);
    }

    private Stream<Explained> leaves() {
        return parts().stream()
                .flatMap(part ->
                        part.text("cause").matches("lock|thread|kernel-lock") ? part.leaves() : Stream.of(part));
    }
}
