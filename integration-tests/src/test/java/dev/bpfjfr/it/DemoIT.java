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
import java.util.List;
import java.util.Map;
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
    /** The methods that sleep and compute by turns. */
    private static final Map<String, String> SLEEPERS =
            Map.of("/order", "dev.bpfjfr.samples.Journal#append", "/search", "dev.bpfjfr.samples.SearchIndex#scan");

    @TempDir(factory = OnDisk.class)
    static Path directory;

    private static Path files;
    private static Recorded recorded;
    private static List<JsonObject> explained;

    @BeforeAll
    static void run() throws Exception {
        files = Files.createDirectory(directory.resolve("files"));
        // On a busy machine, other processes and the hypervisor cut the planted waits into pieces under the default
        // threshold.
        String agent = "-javaagent:" + Built.JAR + "=file=demo.jfr,stalls=500us,load="
                + Built.sample(Built.HOST, "syncs") + ",var.target_pid=%p"
                + SLEEPERS.values().stream()
                        .map(method -> ",method=" + method + ",threshold=0,counters=task-clock")
                        .collect(Collectors.joining());
        Child.run(directory, Jdk.V17.tool("java"), agent, "-jar", Built.ROOT.resolve("samples/target/demo.jar"), files)
                .quietOutput();
        recorded = Recorded.read(directory.resolve("demo.jfr"));
        explained = Commands.objects(
                new Commands(directory).json("explain", recorded.file(), "demo.Request", "--top", 200), "events");
    }

    /** The demo mistakes time that a hypervisor steals for sleep. Perf's task clock does not, so it sets a bound. */
    private static long planted(String path) {
        long planted = Stalled.total(recorded.where("demo.Request", "path", path), "planted");
        if (!SLEEPERS.containsKey(path)) {
            return planted;
        }
        List<RecordedEvent> calls = recorded.where("kernel.MethodCall", "method", SLEEPERS.get(path));
        return Math.min(
                planted,
                Stalled.nanos(calls) - Stalled.total(calls, "taskClock") - Stalled.total(calls, "runQueueTime"));
    }

    @ParameterizedTest
    @CsvSource({
        "/price, kernel.RunQueueWait, queued behind hog (pid ",
        "/order, kernel.Blocked, /orders.journal",
        "/search, kernel.PageFault, /search.index",
        "/stock, kernel.Blocked, on 127.0.0.1:"
    })
    void explainFindsNineTenthsOfThePlantedDelay(String path, String source, String culprit) {
        long planted = planted(path);
        List<JsonObject> parts = explained.stream()
                .filter(event -> event.getAsJsonObject("fields")
                        .get("path")
                        .getAsString()
                        .equals(path))
                .flatMap(event -> Commands.objects(event, "parts").stream())
                .toList();
        long found = parts.stream()
                .filter(part -> part.get("source").toString().contains(source))
                .mapToLong(part -> part.get("nanos").getAsLong())
                .sum();

        System.out.printf("%s: %.1f ms planted, %.1f ms explained%n", path, planted / 1e6, found / 1e6);
        assertThat(planted).isPositive();
        assertThat(found).as("%s", parts).isGreaterThanOrEqualTo(planted * 9 / 10);
        assertThat(parts.toString()).contains(culprit);
    }

    @ParameterizedTest
    @CsvSource({"/order, orders, kernel.Blocked", "/search, search, kernel.PageFault"})
    void mergedSleepsAddUpToWhatTheWorkloadMeasured(String path, String thread, String type) {
        assertThat(Stalled.total(recorded.on(thread, type), "sleepTime"))
                .isCloseTo(planted(path), withinPercentage(10));
    }

    @Test
    void theReportNamesTheFilesAndTheQueueing() throws Exception {
        assertThat(new Commands(directory).json("report", recorded.file()).toString())
                .contains("/orders.journal", "/search.index", "Threads were queued for a CPU for ");
    }

    @Test
    void theSampleProgramRecordsEverySync() {
        assertThat(recorded.events("bpf.syncs.events"))
                .extracting(Recorded::threadName)
                .containsExactly("orders", "orders");
    }

    @Test
    void itLeavesNoFile() throws Exception {
        try (Stream<Path> left = Files.list(files)) {
            assertThat(left).isEmpty();
        }
    }
}
