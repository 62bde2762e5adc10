package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.google.gson.JsonParser;
import dev.bpfjfr.it.apps.NamedWaits;
import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Explained;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.OnDisk;
import dev.bpfjfr.it.support.Recorded;
import dev.bpfjfr.it.support.Stalled;
import dev.bpfjfr.it.support.Verdicts;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Waits of every length are counted, and named, under the default options. JDK 25 is attached to. */
class NamedWaitsIT {
    private static final String OPTIONS = "wait=on,method=dev.bpfjfr.it.apps.Request#handle";

    private record Run(Recorded recorded, List<Explained> requests, List<Explained> calls, Verdicts verdicts) {
        Explained request(String kind) {
            return onThread(requests, kind);
        }

        Explained call(String kind) {
            return onThread(calls, kind);
        }

        @Override
        public String toString() {
            return recorded.file().toString();
        }

        private static Explained onThread(List<Explained> events, String thread) {
            return events.stream()
                    .filter(event -> thread.equals(event.text("thread")))
                    .findFirst()
                    .orElseThrow();
        }
    }

    private static final Map<Jdk, Run> RUNS = new EnumMap<>(Jdk.class);

    @BeforeAll
    static void record(@TempDir(factory = OnDisk.class) Path base) throws Exception {
        for (Jdk jdk : Jdk.values()) {
            // A class that had to come from disk would be a wait that nobody planted.
            Files.copy(jdk.home().resolve("lib/modules"), OutputStream.nullOutputStream());
            Path directory = Files.createDirectory(base.resolve(jdk.name()));
            Recorded recorded = new Jvm(jdk, directory)
                    .by(jdk == Jdk.V25 ? "attach" : "agent")
                    .main(NamedWaits.class)
                    .flags("-Dworkload=" + Built.WORKLOAD, "--enable-native-access=ALL-UNNAMED")
                    .recording(OPTIONS)
                    .record(
                            ("descriptors queries timeout select udp unix own-nagle window pipe position files write-fault hog computes"
                                            + " late-body peers sendfile late-poll")
                                    .split(" "));
            RUNS.put(
                    jdk,
                    new Run(
                            recorded,
                            Explained.events(recorded.file(), "test.Request", "--top", 20),
                            Explained.events(recorded.file(), "kernel.MethodCall", "--top", 20),
                            Verdicts.of(directory, recorded.file())));
        }
    }

    @ParameterizedTest
    @EnumSource
    void quickQueriesAreCountedAlikeInTheCallAndInTheSummaries(Jdk jdk) {
        Run run = RUNS.get(jdk);
        String peer = run.request("queries").field("target");
        Explained waits = run.call("queries").longest("socket");
        List<RecordedEvent> totals = run.recorded.on("queries", "kernel.WaitSummary").stream()
                .filter(total -> peer.equals(total.getString("target")) && total.getString("detail") == null)
                .toList();

        assertThat(waits.text("subject")).isEqualTo(peer);
        // A thread that is preempted after its write can find the answer there. A signal for a JFR sample can split a
        // wait
        // in two.
        long signals = run.call("queries").parts().stream()
                .filter(part -> part.text("description").contains("until a signal"))
                .mapToLong(Explained::count)
                .sum();
        assertThat(waits.count()).isBetween(NamedWaits.QUERIES * 3L / 4, NamedWaits.QUERIES + signals);
        assertThat(waits.text("description")).isEqualTo("in " + waits.count() + " waits for " + peer);
        assertThat(waits.text("estimate")).isEqualTo("false");
        assertThat(waits.stack()).contains("NamedWaits.query:");
        assertThat(Stalled.total(totals, "count")).isBetween(waits.count(), waits.count() + 1);
        assertThat(run.request("queries").longest("socket").nanos()).isCloseTo(waits.nanos(), withinPercentage(10));
        assertThat(run.verdicts.text("RoundTrips"))
                .matches("(WARNING|INFO) .* waits for " + peer + ".* batch the calls.*");
    }

    @ParameterizedTest
    @EnumSource
    void aCallsWaitsAddUpToItsTimeOffTheCpu(Jdk jdk) {
        assertThat(RUNS.get(jdk).recorded.events("kernel.MethodCall"))
                .hasSize(18)
                .allSatisfy(call -> {
                    long waited = JsonParser.parseString(call.getString("waits")).getAsJsonArray().asList().stream()
                            .mapToLong(total ->
                                    total.getAsJsonObject().get("waitTime").getAsLong())
                            .sum();
                    assertThat(waited)
                            .as("%s", call)
                            .isCloseTo(
                                    call.getLong("runQueueTime") + call.getLong("blockedTime"),
                                    within(call.getDuration().toNanos() / 20));
                });
    }

    @ParameterizedTest
    @CsvSource({
        "timeout, socket, , true",
        "select, socket, , true",
        "udp, socket, , false",
        "unix, socket, , false",
        "pipe, pipe, full-buffer, false"
    })
    void aWaitNamesItsTarget(String kind, String cause, String detail, boolean timedOut) {
        assertThat(RUNS.values()).allSatisfy(run -> {
            String target = run.request(kind).field("target");
            assertThat(List.of(run.request(kind), run.call(kind)))
                    .allSatisfy(event -> assertThat(event.shareOfWaiting(part -> part.is(cause, target)
                                    && Objects.equals(detail, part.text("detail"))
                                    && part.text("timedOut").equals(String.valueOf(timedOut))))
                            .as("%s", event)
                            .isGreaterThan(0.9));
            assertThat(run.recorded.on(kind, "kernel.Blocked"))
                    .anyMatch(stall -> target.equals(stall.getString("target"))
                            && stall.getString("cause").equals(cause)
                            && stall.getBoolean("timedOut") == timedOut
                            && !stall.getBoolean("idle"));
        });
    }

    @ParameterizedTest
    @EnumSource
    void theKernelsOwnSleepInACallOnASocketIsNoWaitForAPeer(Jdk jdk) {
        assertThat(RUNS.get(jdk).recorded.on("descriptors", "kernel.WaitSummary"))
                .extracting(total -> total.getString("cause"))
                .contains("unknown")
                .doesNotContain("socket");
    }

    @ParameterizedTest
    @EnumSource
    void aPollTimesOutAlthoughItsSleepBeganLate(Jdk jdk) {
        Run run = RUNS.get(jdk);
        String peer = run.request("late-poll").field("target");

        assertThat(run.recorded.on("late-poll", "kernel.Blocked"))
                .filteredOn(stall -> peer.equals(stall.getString("target")) && stall.getString("detail") == null)
                .singleElement()
                .matches(stall -> stall.getBoolean("timedOut"), "timed out");
    }

    @ParameterizedTest
    @CsvSource({
        "own-nagle, socket, nagle",
        "window, socket, full-window",
        "late-body, socket, more-data",
        "sendfile, file, ",
        "position, kernel-lock, position-lock",
        "write-fault, page-fault, write-fault"
    })
    void theKernelsStateTellsWhy(String kind, String cause, String detail) {
        assertThat(RUNS.values()).allSatisfy(run -> {
            Explained longest = run.call(kind).longest(cause);
            assertThat(longest.text("subject")).isEqualTo(run.request(kind).field("target"));
            assertThat(longest.text("detail")).isEqualTo(detail);
        });
    }

    @ParameterizedTest
    @EnumSource
    void aKernelLockIsFollowedIntoItsHolder(Jdk jdk) {
        Run run = RUNS.get(jdk);
        Explained lock = run.call("position").longest("kernel-lock");

        assertThat(lock.text("thread")).isEqualTo("writer");
        assertThat(lock.longest("file").text("subject")).isEqualTo(lock.text("subject"));
        assertThat(run.recorded.on("position", "kernel.Blocked"))
                .anyMatch(stall -> "writer".equals(stall.getString("holder")));
        assertThat(run.verdicts.text("KernelLock"))
                .contains("position lock on " + lock.text("subject"), "writer held it");
    }

    @ParameterizedTest
    @EnumSource
    void waitingForTheNextRequestIsIdle(Jdk jdk) {
        Recorded recorded = RUNS.get(jdk).recorded;

        assertThat(recorded.on("peer", "kernel.WaitSummary"))
                .filteredOn(total -> "next-request".equals(total.getString("detail")))
                .isNotEmpty()
                .allMatch(total -> total.getBoolean("idle") && total.getString("target") == null);
        assertThat(recorded.on("peer", "kernel.Blocked")).noneMatch(stall -> "poll".equals(stall.getString("syscall")));
        assertThat(recorded.on("acceptor", "kernel.Blocked"))
                .noneMatch(stall -> stall.getString("cause").equals("socket"));
    }

    @ParameterizedTest
    @EnumSource
    void targetsBeyondTheLimitKeepTheirCauseAndTheirDirectory(Jdk jdk) {
        Run run = RUNS.get(jdk);
        List<Explained> files = run.call("files").parts().stream()
                .filter(part -> part.is("file", null))
                .toList();

        assertThat(files)
                .extracting(part -> part.text("subject"))
                .contains("other")
                .hasSizeLessThan(NamedWaits.FILES);
        assertThat(files.stream().mapToLong(Explained::count).sum())
                .isCloseTo(30L * NamedWaits.FILES, withinPercentage(10));
        assertThat(files)
                .filteredOn(part -> !"other".equals(part.text("subject")))
                .anyMatch(part ->
                        part.text("subject").startsWith(run.request("files").field("target") + "/partition-"));
    }

    @ParameterizedTest
    @EnumSource
    void aLongCallKeepsTheWaitsOfTargetsThatLostTheirPlace(Jdk jdk) {
        List<Explained> parts = RUNS.get(jdk).call("peers").parts();

        assertThat(Explained.sum(parts.stream().filter(part -> part.is("socket", null))))
                .isGreaterThan(NamedWaits.PEERS * 75_000_000L);
    }

    @Test
    void aSubscriberHasNoSlowPeer(@TempDir Path directory) throws Exception {
        Recorded recorded = new Jvm(Jdk.V17, directory)
                .main(NamedWaits.class)
                .recording("wait=on")
                .record("subscriber");

        assertThat(recorded.on("subscriber", "kernel.Blocked"))
                .filteredOn(stall -> "more-data".equals(stall.getString("detail")))
                .hasSize(2);
        assertThat(Verdicts.of(directory, recorded.file()).text("SlowPeer")).startsWith("OK ");
    }

    @ParameterizedTest
    @EnumSource
    void shortWaitsForACpuNameWhoHadIt(Jdk jdk) {
        Explained call = RUNS.get(jdk).call("hog");
        long queued = Explained.sum(call.parts().stream().filter(part -> part.is("run-queue", null)));

        assertThat(queued).isGreaterThan(200_000_000);
        assertThat(Explained.sum(call.parts().stream().filter(part -> part.is("run-queue", "hog"))))
                .as("%s", call)
                .isGreaterThan(queued / 2);
    }

    @ParameterizedTest
    @EnumSource
    void cpuTimeIsSplitByMethod(Jdk jdk) {
        Explained onCpu = RUNS.get(jdk).request("computes").parts().stream()
                .filter(part -> part.is("cpu", null))
                .findFirst()
                .orElseThrow();

        assertThat(onCpu.nanos()).isGreaterThan(360_000_000);
        assertThat(onCpu.parts().get(0).text("subject")).isEqualTo(NamedWaits.class.getName() + ".mix");
        assertThat(onCpu.parts().get(0).text("estimate")).isEqualTo("true");
    }

    @ParameterizedTest
    @EnumSource
    void everyPartHasACauseAndAStack(Jdk jdk) {
        assertThat(RUNS.get(jdk).requests.stream().flatMap(request -> request.parts().stream()))
                .allMatch(part -> part.stack().contains("dev.bpfjfr.it.apps."))
                .noneMatch(part -> part.text("description").matches("running or under.*|not accounted.*"));
    }

    @Test
    void aSlowReaderOfTheStandardOutputIsNamed(@TempDir Path directory) throws Exception {
        Recorded recorded = new Jvm(Jdk.V17, directory)
                .under("sh", "-c", "\"$@\" | { head -c 1; sleep 1; cat; } >/dev/null", "sh")
                .main(NamedWaits.class)
                .recording("wait=on")
                .record("stdout");

        assertThat(Explained.events(recorded.file(), "test.Request")
                        .get(0)
                        .longest("pipe")
                        .text("detail"))
                .isEqualTo("standard-output");
        assertThat(Verdicts.of(directory, recorded.file()).text("FullPipe"))
                .matches("WARNING .* reads the standard output .*");
    }
}
