package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.bpfjfr.it.apps.VirtualWaits;
import dev.bpfjfr.it.support.Explained;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.Recorded;
import dev.bpfjfr.it.support.Verdicts;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An application's own events and timed calls get the same breakdown on virtual threads as on others. */
class VirtualThreadsIT {
    private static final String OWN_EVENT = "test.Request";
    private static final String CALL = "kernel.MethodCall";

    private static final Map<String, List<Explained>> EXPLAINED = new HashMap<>();
    private static Recorded recorded;

    @BeforeAll
    static void record(@TempDir Path directory) throws Exception {
        recorded = jvm(directory, ",method=dev.bpfjfr.it.apps.Request#handle")
                .record("socket", "quick", "lock", "monitor", "future", "timeout", "cpu");
    }

    private static Jvm jvm(Path directory, String options) {
        return new Jvm(Jdk.V25, directory).main(VirtualWaits.class).recording("wait=on,programs=off" + options);
    }

    /** Each step has a thread of its own name. */
    private static Explained slowest(Recorded recording, String type, String step) throws Exception {
        String key = recording.file() + type;
        if (!EXPLAINED.containsKey(key)) {
            EXPLAINED.put(key, Explained.events(recording.file(), type, "--top", 20));
        }
        return EXPLAINED.get(key).stream()
                .filter(event -> step.equals(event.text("thread")))
                .findFirst()
                .orElseThrow();
    }

    private static Explained endingAtThePeer(Recorded recording, String type, String step) throws Exception {
        String peer = slowest(recording, OWN_EVENT, step).field("target");
        Explained event = slowest(recording, type, step);
        assertThat(event.shareOfWaiting(part -> part.is("socket", peer)))
                .as("%s", event)
                .isBetween(0.9, 1.0);
        return event;
    }

    @Tag("smoke")
    @ParameterizedTest
    @ValueSource(strings = {OWN_EVENT, CALL})
    void aSlowReadNamesItsPeerAndItsCode(String type) throws Exception {
        assertThat(endingAtThePeer(recorded, type, "socket").longest("socket").stack())
                .contains("VirtualWaits.query:");
    }

    @ParameterizedTest
    @ValueSource(strings = {OWN_EVENT, CALL})
    void shortWaitsAddUp(String type) throws Exception {
        Explained waits = endingAtThePeer(recorded, type, "quick").longest("socket");

        // A thread that loses its CPU after a query finds the answer waiting.
        assertThat(waits.count()).isBetween(VirtualWaits.QUICK_QUERIES * 3L / 4, (long) VirtualWaits.QUICK_QUERIES);
        assertThat(waits.stack()).contains("Peer.ask:");
    }

    @ParameterizedTest
    @CsvSource({"lock, behindLock, " + OWN_EVENT, "lock, behindLock, " + CALL, "monitor, behindMonitor, " + OWN_EVENT})
    void aLockLeadsToItsHolder(String step, String method, String type) throws Exception {
        Explained lock = endingAtThePeer(recorded, type, step).longest("lock");

        assertThat(lock.text("thread")).isEqualTo("holder");
        assertThat(lock.stack()).contains(method);
    }

    @Test
    void aFutureLeadsToAPlatformThread() throws Exception {
        assertThat(endingAtThePeer(recorded, OWN_EVENT, "future")
                        .longest("thread")
                        .text("subject"))
                .isEqualTo("worker");
    }

    @Test
    void aTimeoutHasNoWaker() throws Exception {
        Explained wait = slowest(recorded, OWN_EVENT, "timeout").longest("thread");

        assertThat(wait.text("timedOut")).isEqualTo("true");
        assertThat(wait.text("thread")).isNull();
        assertThat(wait.text("source")).isEqualTo("kernel.VirtualThreadList");
    }

    @ParameterizedTest
    @ValueSource(strings = {OWN_EVENT, CALL})
    void computingIsTheCarriersTime(String type) throws Exception {
        Explained event = slowest(recorded, type, "cpu");

        assertThat(Explained.sum(
                        event.parts().stream().filter(part -> part.text("cause").matches("cpu|run-queue|pause"))))
                .as("%s", event)
                .isGreaterThan(event.nanos() * 9 / 10);
    }

    @Test
    void aCallsFiguresAddUp() {
        assertThat(recorded.on("socket", CALL)).singleElement().satisfies(call -> {
            assertThat(call.getLong("onCpuTime") + call.getLong("runQueueTime") + call.getLong("blockedTime"))
                    .isCloseTo(call.getDuration().toNanos(), withinPercentage(1));
            assertThat(call.getDuration("blockedTime").toMillis()).isGreaterThan(200);
        });
    }

    @Test
    void threadsThatUnmountPinNothing() throws Exception {
        assertThat(Verdicts.of(recorded.file().getParent(), recorded.file()).text("PinnedCarrier"))
                .startsWith("OK ");
    }

    @Test
    void aWaitForTheCarrierNamesWhoPinnedIt(@TempDir Path directory) throws Exception {
        Recorded pinned = jvm(directory, "")
                .flags("-Djdk.virtualThreadScheduler.maxPoolSize=1")
                .record("pinned");
        Explained event = slowest(pinned, OWN_EVENT, "pinned");
        Explained wait = event.longest("carrier");

        assertThat(wait.nanos()).as("%s", event).isGreaterThan(1_350_000_000);
        assertThat(wait.text("description")).isEqualTo("waiting for a carrier, pinned by pinner");
        assertThat(wait.parts().get(0).stack()).contains("SlowToInitialise.<clinit>");
        assertThat(Verdicts.of(directory, pinned.file()).text("PinnedCarrier"))
                .matches("WARNING .* pinner .*SlowToInitialise.*");
    }

    @Test
    void aPinnedCarrierIsNotBlamedOnThePeer(@TempDir Path directory) throws Exception {
        Recorded pinned = jvm(directory, "")
                .flags("-Djdk.virtualThreadScheduler.maxPoolSize=1")
                .record("pinned-read");
        Explained event = slowest(pinned, OWN_EVENT, "pinned-read");

        // The peer takes 250 ms of the 1,550.
        assertThat(event.longest("carrier").nanos()).as("%s", event).isGreaterThan(1_000_000_000);
    }

    @Test
    void itHoldsAmongTwoHundredThousand(@TempDir Path directory) throws Exception {
        Recorded crowded = jvm(directory, "").flags("-Xmx1g").record("crowd", "socket", "quick", "lock");

        for (String step : List.of("socket", "quick", "lock")) {
            endingAtThePeer(crowded, OWN_EVENT, step);
        }
        // Twelve groups of at most 600 entries, and their stacks.
        assertThat(crowded.numbers("kernel.VirtualThreadList", "count")).allMatch(count -> count < 8000);
    }

    @Test
    void withoutHooksTheRecordingSaysWhatItLacks(@TempDir Path directory) throws Exception {
        Recorded plain = jvm(directory, ",requests=off").record("quick");

        assertThat(plain.events("kernel.VirtualThreadList")).isEmpty();
        assertThat(slowest(plain, OWN_EVENT, "quick").json().get("notes").toString())
                .contains("It ran on a virtual thread");
    }
}
