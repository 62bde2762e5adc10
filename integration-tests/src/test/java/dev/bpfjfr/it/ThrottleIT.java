package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.google.gson.JsonObject;
import dev.bpfjfr.it.apps.Storms;
import dev.bpfjfr.it.support.Commands;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.Recorded;
import dev.bpfjfr.it.support.Stalled;
import java.nio.file.Path;
import java.util.List;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code throttle=}, under a flood of blocking reads. */
class ThrottleIT {
    private static final String BLOCKED = "kernel.Blocked";

    @TempDir
    Path directory;

    private static List<RecordedEvent> omittedReads(Recorded recorded) {
        return recorded.where("kernel.Omitted", "omittedType", BLOCKED).stream()
                .filter(total -> "pipe".equals(total.getString("subject")))
                .toList();
    }

    /** A period lasts a second or more, but for the two that end a chunk. */
    private static void assertRate(Recorded recorded, int perSecond) {
        long seconds = recorded.on("rare", BLOCKED).get(0).getDuration().toSeconds();
        assertThat(recorded.on("worker", BLOCKED))
                .isNotEmpty()
                .hasSizeLessThanOrEqualTo((int) (seconds + 3) * perSecond);
    }

    @Test
    void theLongestStallsAreKeptAndTheRestStayInTheTotals() throws Exception {
        Jvm jvm = new Jvm(Jdk.V17, directory).main(Storms.class).recording("wait=on,programs=off");
        long reads = Long.parseLong(jvm.run("reads", "200", "4").quietOutput().strip());
        Recorded recorded = jvm.recorded();
        List<RecordedEvent> kept = recorded.on("worker", BLOCKED);
        List<RecordedEvent> omitted = omittedReads(recorded);

        assertRate(recorded, 200);
        assertThat(recorded.on("rare", BLOCKED)).singleElement().satisfies(rare -> {
            assertThat(rare.getDuration().toSeconds()).isGreaterThanOrEqualTo(4);
            assertThat(Stalled.hasFrame(rare, "readToEnd")).isTrue();
        });
        assertThat(Stalled.nanos(kept) / kept.size())
                .isGreaterThan(Stalled.total(omitted, "stallTime") / Stalled.total(omitted, "count"));
        // A worker can also block elsewhere, as on a kernel lock while hundreds of threads end.
        long keptReads = kept.stream()
                .filter(stall -> "pipe".equals(stall.getString("target")))
                .count();
        // On a busy machine a reader may come so late that its read is under the threshold.
        assertThat(keptReads + Stalled.total(omitted, "count")).isBetween(reads * 95 / 100, reads);
        List<RecordedEvent> periods = recorded.on("worker", "kernel.ThreadSummary");
        assertThat(Stalled.nanos(kept) + Stalled.total(omitted, "stallTime"))
                .isCloseTo(
                        Stalled.total(periods, "blockedTime") - Stalled.total(periods, "idleTime"),
                        withinPercentage(2));
        assertThat(recorded.events("bpf.DataLoss")).isEmpty();

        Commands commands = new Commands(directory);
        JsonObject total = Commands.objects(commands.json("report", recorded.file()), "stalls").stream()
                .filter(cause -> cause.get("type").getAsString().equals(BLOCKED))
                .findFirst()
                .orElseThrow();
        assertThat(total.get("nanos").getAsLong())
                .isCloseTo(
                        Stalled.nanos(recorded.events(BLOCKED))
                                + Stalled.total(recorded.where("kernel.Omitted", "omittedType", BLOCKED), "stallTime"),
                        withinPercentage(0.1));
        assertThat(commands.run("report", recorded.file()).quietOutput().replaceAll("\\s+", " "))
                .contains("The throttle kept a selection");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            throttle=off              | maxage=1h                          | 0
            stalls=10ms               | maxage=1h                          | 0
            stalls=on                 | +kernel.Blocked#threshold=10ms     | 0
            stalls=on                 | +kernel.PageFault#threshold=1ms    | 200
            stalls=5ms,throttle=20/s  | +kernel.Blocked#threshold=2ms      | 20
            """)
    void aThresholdTurnsOffTheDefaultThrottleForItsTypes(String options, String setting, int rate) throws Exception {
        Jvm jvm = new Jvm(Jdk.V25, directory)
                .main(Storms.class)
                .flags("-Xlog:jfr+startup=off", "-XX:StartFlightRecording:filename=recording.jfr," + setting)
                .agent("wait=on,programs=off," + options);
        long reads = Long.parseLong(jvm.run("reads", "50", "1").quietOutput().strip());
        Recorded recorded = jvm.recorded();

        if (rate == 0) {
            assertThat(omittedReads(recorded)).isEmpty();
            assertThat(recorded.on("worker", BLOCKED)).hasSizeGreaterThan((int) reads * 9 / 10);
        } else {
            assertThat(omittedReads(recorded)).isNotEmpty();
            assertRate(recorded, rate);
        }
    }
}
