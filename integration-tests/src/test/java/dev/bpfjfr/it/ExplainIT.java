package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.bpfjfr.it.faults.Waits;
import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Commands;
import dev.bpfjfr.it.support.Explained;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.Stored;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExplainIT {
    @TempDir
    Path directory;

    /** Also checks that each event's parts add up to it. */
    private List<JsonObject> explain(Path recording, String type) throws Exception {
        List<JsonObject> events =
                Commands.objects(new Commands(directory).json("explain", recording, type, "--top", 10), "events");
        assertThat(events)
                .allSatisfy(event -> assertThat(Commands.objects(event, "parts").stream()
                                .mapToLong(ExplainIT::nanos)
                                .sum())
                        .isEqualTo(nanos(event)))
                .isSortedAccordingTo(Comparator.comparingLong(ExplainIT::nanos).reversed());
        return events;
    }

    private Map<String, JsonObject> requests(Path recording) throws Exception {
        return explain(recording, "test.Request").stream()
                .collect(Collectors.toMap(
                        event -> event.getAsJsonObject("fields").get("kind").getAsString(), event -> event));
    }

    private static long nanos(JsonObject timed) {
        return timed.get("nanos").getAsLong();
    }

    private static void assertMostly(JsonObject event, double share, String description) {
        JsonObject largest =
                Collections.max(Commands.objects(event, "parts"), Comparator.comparingLong(ExplainIT::nanos));
        assertThat(largest.get("description").getAsString()).as("%s", event).matches(description);
        assertThat((double) nanos(largest) / nanos(event)).as("%s", event).isGreaterThan(share);
    }

    @Test
    void theJvmsOwnWaitsAndPausesAreUsed() throws Exception {
        Map<String, JsonObject> requests = requests(Stored.recording("waits"));

        assertMostly(requests.get("sleep"), 0.9, "in Thread.sleep");
        assertMostly(requests.get("park"), 0.9, "parked on .*CountDownLatch.*");
        assertMostly(requests.get("lock"), 0.9, "waiting for a lock on .*Ledger, last held by holder");
        assertMostly(requests.get("gc"), 0.8, "in a GC pause");
        assertMostly(requests.get("select"), 0.8, "asleep in waits that no event records");
        assertMostly(requests.get("read"), 0.9, "blocked in read on pipe.*");
    }

    @Test
    void aPauseIsExplainedByTheThreadsThatItWaitedFor() throws Exception {
        assertMostly(
                explain(Stored.recording("gc-pause"), "GCPhasePause").get(0),
                0.5,
                "with a GC thread queued behind hog \\(pid \\d+\\)");
        assertMostly(
                explain(Stored.recording("safepoint"), "jdk.SafepointBegin").get(0),
                0.8,
                "with straggler queued behind hog \\(pid \\d+\\)");
    }

    @Test
    void theJvmsOwnEventsCanBeExplained() throws Exception {
        assertMostly(explain(Stored.recording("waits"), "ThreadSleep").get(0), 0.9, "in Thread.sleep");
    }

    @Tag("smoke")
    @Test
    void theAnswerIsATree() throws Exception {
        assertThat(new Commands(directory)
                        .run("explain", Stored.recording("starved"), "test.Request")
                        .quietOutput())
                .containsPattern(
                        " on worker, kind = compute  \\d+ ms\n +\\d+ running or under the threshold\n +\\d+ queued behind hog \\(pid ");
    }

    @Test
    void eventsAreChosenByFieldAndByTime() throws Exception {
        Path waits = Stored.recording("waits");
        List<Explained> all = Explained.events(waits, "Request", "--top", 10).stream()
                .sorted(Comparator.comparing(event -> Instant.parse(event.text("startTime"))))
                .toList();
        Instant inThird =
                Instant.parse(all.get(2).text("startTime")).plusNanos(all.get(2).nanos() / 2);
        Object timeOfDay = LocalTime.ofInstant(inThird, ZoneId.systemDefault());

        assertThat(kinds("--where", "kind=s*")).containsExactlyInAnyOrder("sleep", "select");
        assertThat(kinds("--where", "kind=s*", "--where", "thread=selector")).containsExactly("select");
        assertThat(kinds("--to", inThird)).containsExactlyInAnyOrder("sleep", "park", "lock");
        assertThat(kinds("--from", timeOfDay, "--to", timeOfDay)).containsExactly("lock");
        assertThat(kinds("--from", "0s", "--to", "-0s")).hasSameSizeAs(all);
        assertThat(kinds("--from=-100ms")).doesNotContain("sleep", "lock");
        assertThat(new Commands(directory)
                        .run("explain", waits, "Request", "--from", "1h")
                        .quietOutput())
                .startsWith("No test.Request event fits. The recording runs from ");
    }

    private List<String> kinds(Object... options) throws Exception {
        return Explained.events(
                        Stored.recording("waits"),
                        "Request",
                        Stream.concat(Stream.of("--top", 10), Stream.of(options))
                                .toArray())
                .stream()
                .map(event -> event.field("kind"))
                .toList();
    }

    @Test
    void groupsAddUpTheirSlowestEvents() throws Exception {
        Commands commands = new Commands(directory);
        Path joined = Stored.joined(directory.resolve("joined.jfr"), "costly", "waits");

        JsonObject grouped = commands.json("explain", joined, "Request", "--group-by", "kind", "--top", 3);

        List<Explained> groups =
                Commands.objects(grouped, "groups").stream().map(Explained::new).toList();
        assertThat(groups.stream().mapToLong(Explained::count).sum())
                .isEqualTo(grouped.get("count").getAsLong());
        assertThat(groups)
                .extracting(group -> group.text("value"))
                .contains("seek", "lock")
                .doesNotHaveDuplicates();
        assertThat(groups).allSatisfy(group -> {
            List<JsonObject> events = Commands.objects(group.json(), "events");
            assertThat(events).hasSize((int) Math.min(3, group.count()));
            assertThat(Explained.sum(group.parts().stream()))
                    .isEqualTo(events.stream().mapToLong(ExplainIT::nanos).sum());
        });
        assertThat(commands.run("explain", joined, "Request", "--group-by", "kind")
                        .quietOutput())
                .containsPattern("kind = seek: \\d+ events, median .* The slowest 5 together took \\d+ [mu]s\n");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --where=knid=a      | 1 | has no such field. Did you mean kind?
            --group-by=path     | 1 | It has
            --where=kind        | 2 | Give a field and a pattern
            --from=yesterday    | 2 | Give a time of day
            --to=9999-01-01T00:00Z | 2 | Give a time of day
            --from=2s --to=1s   | 1 | Swap them
            """)
    void aBadChoiceOfEventsIsRefusedWithTheRemedy(String options, int status, String message) throws Exception {
        Child.Result result = new Commands(directory)
                .run(Stream.concat(
                                Stream.of("explain", Stored.recording("waits"), "Request"),
                                Stream.of(options.split(" ")))
                        .toArray());

        assertThat(result.err()).contains(message);
        assertThat(result.status()).isEqualTo(status);
    }

    @Test
    void aVirtualThreadGetsItsOwnStallsAndNoOthers() throws Exception {
        new Jvm(Jdk.V25, directory).recording("wait=on").main(Waits.class).run().quietOutput();

        Map<String, JsonObject> requests = requests(directory.resolve("recording.jfr"));

        assertThat(requests.get("read").toString()).contains("blocked in read on pipe");
        // If the sleeper then has to wait for the reader's carrier, the read rightly shows inside that part.
        assertThat(Commands.objects(requests.get("sleep"), "parts").stream()
                        .map(part -> part.get("description").getAsString()))
                .contains("in Thread.sleep")
                .noneMatch(description -> description.contains("on pipe"));
    }

    @Test
    void aTypeThatCannotBeExplainedGetsAlternatives() throws Exception {
        Commands commands = new Commands(directory);

        Child.Result misspelt = commands.run("explain", Stored.recording("waits"), "test.Reqest");
        Child.Result instant = commands.run("explain", Stored.recording("waits"), "CPULoad");

        assertThat(misspelt.err()).contains("no such event", "Did you mean test.Request?");
        assertThat(instant.err()).contains("its events have no duration. Try one of test.Request, ");
        assertThat(List.of(misspelt.status(), instant.status())).containsOnly(1);
    }

    @Test
    void aRecordingNeedNotFitInTheHeap() throws Exception {
        int copies = (100 << 20) / Stored.bytes("costly").length;
        Path file = Stored.repeated(directory.resolve("long.jfr"), "costly", copies);
        int each = new Commands(directory)
                .json("explain", Stored.recording("costly"), "test.Request")
                .get("count")
                .getAsInt();

        Child.Result result = Child.run(
                directory, Jdk.V17.tool("java"), "-Xmx48m", "-jar", Built.JAR, "explain", file, "test.Request");

        assertThat(result.out()).contains(" of " + copies * each + " test.Request events.");
        assertThat(result.status()).isZero();
    }
}
