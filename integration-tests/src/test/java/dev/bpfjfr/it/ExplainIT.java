package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.bpfjfr.it.faults.Waits;
import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Commands;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.Stored;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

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
    void theAnswerIsASum() throws Exception {
        assertThat(new Commands(directory)
                        .run("explain", Stored.recording("starved"), "test.Request")
                        .quietOutput())
                .contains(" on worker, kind = compute\n")
                .containsPattern("\\d+ ms = \\d+ running or under the threshold\\s+\\+ \\d+ queued behind hog \\(pid ");
    }

    @Test
    void aVirtualThreadGetsItsOwnStallsAndNoOthers() throws Exception {
        new Jvm(Jdk.V25, directory).recording("wait=on").main(Waits.class).run().quietOutput();

        Map<String, JsonObject> requests = requests(directory.resolve("recording.jfr"));

        assertThat(requests.get("read").toString()).contains("blocked in read on pipe");
        assertThat(requests.get("sleep").toString()).contains("in Thread.sleep").doesNotContain("on pipe");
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
