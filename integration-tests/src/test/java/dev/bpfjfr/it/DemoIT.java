package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.google.gson.JsonObject;
import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Commands;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.OnDisk;
import dev.bpfjfr.it.support.Recorded;
import dev.bpfjfr.it.support.Stalled;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One run of the demo on this machine, judged by the demo's own clocks. */
class DemoIT {
    private static final int ROUNDS = 2;
    private static final int STALL_MICROS = 500;
    private static final String SHOW_ORDER = "GET /orders/{id}";

    /** The JVM's own event names a lock only from 20 ms on. Behind a fast disk, the wait is for a thread. */
    private static final String LOCK = "lock|thread";

    /** The methods that sleep and compute by turns, by the fault that each plants. */
    private static final Map<String, String> SLEEPERS = Map.of(
            "fsync", "dev.bpfjfr.samples.Journal#sync",
            "page faults", "dev.bpfjfr.samples.SearchIndex#scan",
            "round trips", "dev.bpfjfr.samples.OrderDao#lines",
            "lock", "dev.bpfjfr.samples.Ledger#read");

    @TempDir(factory = OnDisk.class)
    static Path directory;

    private static Path files;
    private static String output;
    private static Recorded recorded;
    private static List<JsonObject> explained;

    @BeforeAll
    static void run() throws Exception {
        files = Files.createDirectory(directory.resolve("files"));
        // On a busy machine, other processes and the hypervisor cut the planted waits into pieces under the default
        // threshold. On a fast disk, a whole search may be under the one for requests.
        String agent = "-javaagent:" + Built.JAR + "=file=demo.jfr,stalls=" + STALL_MICROS + "us,requests=1ms,load="
                + Built.sample(Built.HOST, "syncs") + ",var.target_pid=%p"
                + SLEEPERS.values().stream()
                        .map(method -> ",method=" + method + ",threshold=0,counters=task-clock")
                        .collect(Collectors.joining());
        Path demo = Built.ROOT.resolve("samples/target/demo.jar");
        output = Child.run(directory, Jdk.V17.tool("java"), agent, "-jar", demo, files)
                .quietOutput();
        recorded = Recorded.read(directory.resolve("demo.jfr"));
        explained = Commands.objects(new Commands(directory).json("explain", recorded.file(), "--top", 200), "events");
    }

    /** The demo mistakes time that a hypervisor steals for sleep. Perf's task clock does not, so it sets a bound. */
    private static long planted(String fault) {
        Matcher line = Pattern.compile("(?m)^  " + fault + " +([\\d.]+) ms$").matcher(output);
        assertThat(line.find()).as("%s in %s", fault, output).isTrue();
        long planted = Math.round(Double.parseDouble(line.group(1)) * 1e6);
        if (!SLEEPERS.containsKey(fault)) {
            return planted;
        }
        List<RecordedEvent> calls = calls(fault);
        return Math.min(
                planted,
                Stalled.nanos(calls) - Stalled.total(calls, "taskClock") - Stalled.total(calls, "runQueueTime"));
    }

    private static List<RecordedEvent> calls(String fault) {
        return recorded.where("kernel.MethodCall", "method", SLEEPERS.get(fault));
    }

    private static List<RecordedEvent> requests(String name) {
        List<RecordedEvent> requests = recorded.where("kernel.Request", "name", name);
        assertThat(requests).as(name).hasSize(ROUNDS);
        return requests;
    }

    private static List<JsonObject> explained(String name) {
        return explained.stream()
                .filter(event -> event.getAsJsonObject("fields")
                        .get("name")
                        .getAsString()
                        .equals(name))
                .toList();
    }

    /** The outermost parts below these whose cause matches. They never overlap. */
    private static List<JsonObject> parts(List<JsonObject> parents, String causes) {
        return parents.stream()
                .filter(parent -> parent.has("parts"))
                .flatMap(parent -> Commands.objects(parent, "parts").stream())
                .flatMap(part -> part.get("cause").getAsString().matches(causes)
                        ? Stream.of(part)
                        : parts(List.of(part), causes).stream())
                .toList();
    }

    private static long total(List<JsonObject> parts, String key) {
        return parts.stream().mapToLong(part -> part.get(key).getAsLong()).sum();
    }

    @ParameterizedTest
    @CsvSource({
        "GET /price, run queue, run-queue, queued behind hog (pid ",
        "POST /orders, fsync, file|kernel-lock, /orders.journal",
        "GET /search, page faults, page-fault|kernel-lock, /search.index",
        "GET /stock, slow peer, socket, 127.0.0.1:",
        SHOW_ORDER + ", lock, " + LOCK + ", exec-",
        SHOW_ORDER + ", round trips, socket, 127.0.0.1:"
    })
    void explainFindsNineTenthsOfThePlantedDelay(String request, String fault, String causes, String culprit) {
        long planted = planted(fault);
        List<JsonObject> parts = parts(explained(request), causes);
        long found = total(parts, "nanos");

        System.out.printf("%s: %.1f ms planted, %.1f ms explained%n", fault, planted / 1e6, found / 1e6);
        assertThat(planted).isPositive();
        assertThat(found).as("%s", explained(request)).isGreaterThanOrEqualTo(planted * 9 / 10);
        assertThat(parts.toString()).contains(culprit);
    }

    @Test
    void theLocksHolderWasSyncingTheJournal() {
        List<JsonObject> syncs = parts(parts(explained(SHOW_ORDER), LOCK), "file|kernel-lock");
        // A reader that is preempted on its way to sleep misses the start of the sync.
        long overlap = planted("fsync") - Stalled.total(calls("lock"), "runQueueTime");

        assertThat(total(syncs, "nanos")).as("%s", explained(SHOW_ORDER)).isGreaterThanOrEqualTo(overlap * 9 / 10);
        assertThat(overlap <= 0 || syncs.toString().contains("/orders.journal"))
                .as("the journal in %s", syncs)
                .isTrue();
    }

    @Test
    void theRoundTripsAreCounted() {
        // A thread that loses its CPU after a query finds the answer waiting, so a busy machine has far fewer than 200.
        assertThat(total(parts(explained(SHOW_ORDER), "socket"), "count")).isBetween(ROUNDS * 20L, ROUNDS * 220L);
    }

    @Test
    void anOrderWaitsInTheServersQueueUntilAThreadIsFree() {
        long queued = 0;
        for (int round = 0; round < ROUNDS; round++) {
            // One thread waits for this very request, so it needs the other, which is asking the warehouse.
            Duration untilFree = Duration.between(
                    requests(SHOW_ORDER).get(round).getStartTime(),
                    requests("GET /stock").get(round).getEndTime());
            queued += Math.max(0, untilFree.toNanos());
        }

        assertThat(total(parts(explained(SHOW_ORDER), "accept-queue"), "nanos"))
                .as("%s", explained(SHOW_ORDER))
                .isGreaterThanOrEqualTo(queued * 9 / 10);
    }

    @Test
    void requestsHaveTheirStatusAndTheClientsTraceId() {
        assertThat(requests(SHOW_ORDER))
                .allMatch(request -> request.getInt("status") == 204)
                .extracting(request -> request.getString("traceId"))
                .doesNotHaveDuplicates()
                .allMatch(id -> id.matches("[0-9a-f]{32}"));
    }

    @ParameterizedTest
    @CsvSource({"fsync, kernel.Blocked, syscall, fsync", "page faults, kernel.PageFault, path, /search.index"})
    void mergedSleepsAddUpToWhatTheWorkloadMeasured(String fault, String type, String field, String ending) {
        List<RecordedEvent> stalls = recorded.events(type).stream()
                .filter(stall -> String.valueOf(Recorded.threadName(stall)).startsWith("exec-"))
                .filter(stall -> String.valueOf(stall.getString(field)).endsWith(ending))
                .toList();

        assertThat(Stalled.total(stalls, "sleepTime")).isCloseTo(planted(fault), withinPercentage(10));
    }

    @Test
    void theReportNamesTheFilesAndTheQueueing() throws Exception {
        assertThat(new Commands(directory).json("report", recorded.file()).toString())
                .contains("/orders.journal", "/search.index", "{\"cause\":\"run-queue\",\"subject\":\"hog\"")
                // In so short a run, the compilers can cause more queueing than the hog does, which the rule excuses.
                .containsAnyOf("Threads were queued for a CPU for ", "The JVM was starting up");
    }

    @Test
    void theSampleProgramRecordsEverySync() {
        assertThat(recorded.events("bpf.syncs.events"))
                .extracting(Recorded::threadName)
                .hasSize(ROUNDS)
                .allMatch(thread -> thread.startsWith("exec-"));
    }

    @Test
    void itLeavesNoFile() throws Exception {
        try (Stream<Path> left = Files.list(files)) {
            assertThat(left).isEmpty();
        }
    }
}
