package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import dev.bpfjfr.it.apps.Stalls;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.Recorded;
import dev.bpfjfr.it.support.Stalled;
import dev.bpfjfr.linux.KernelFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Dumps, settings and sheer numbers of threads. */
class StallSettingsIT {
    @TempDir
    Path directory;

    private Jvm jvm(String options) {
        return new Jvm(Jdk.V17, directory).main(Stalls.class).recording("wait=on,programs=off" + options);
    }

    @Test
    void aHangIsInEachDumpAndIsToldOnlyOnce() throws Exception {
        Jvm jvm = jvm("");
        try (Child app = jvm.start("hang")) {
            app.awaitLine("paused");

            assertThat(jvm.dump(app).on("hung", "kernel.Blocked"))
                    .singleElement()
                    .satisfies(hang -> {
                        assertThat(hang.getBoolean("inProgress")).isTrue();
                        assertThat(hang.getString("syscall") + " " + hang.getString("target"))
                                .isEqualTo("read pipe");
                        assertThat(hang.getString("kernelStack")).contains("pipe_read");
                        assertThat(Stalled.hasFrame(hang, "lambda\\$hang\\$\\d+"))
                                .isTrue();
                    });
            app.finish().quietOutput();
        }
        Stalled run = new Stalled(jvm.recorded());
        List<RecordedEvent> pieces = run.recorded().on("hung", "kernel.Blocked");
        assertThat(pieces).extracting(piece -> piece.getBoolean("inProgress")).containsExactly(true, false);
        assertThat(pieces.get(1).getLong("earlierTime"))
                .isCloseTo(Stalled.nanos(pieces.subList(0, 1)), withinPercentage(1));
        assertThat(pieces.get(1).getString("javaStack")).isEqualTo(pieces.get(0).getString("javaStack"));
        assertThat(Stalled.nanos(pieces)).isCloseTo(Stalled.asleep(run.planted("hung")), withinPercentage(10));
        run.assertNoOverlap();
    }

    @Test
    void idleOnRecordsWaitsForWork() throws Exception {
        assertThat(jvm(",idle=on").record("parks").on("parks", "kernel.Blocked"))
                .hasSize(10)
                .allMatch(wait ->
                        wait.getBoolean("idle") && wait.getString("syscall").equals("futex"));
    }

    @Test
    void aJfrThresholdOverridesTheOptionEitherWay() throws Exception {
        Recorded recorded = new Jvm(Jdk.V25, directory)
                .main(Stalls.class)
                .flags(
                        "-Xlog:jfr+startup=off",
                        "-XX:StartFlightRecording:filename=recording.jfr,+kernel.Blocked#threshold=20ms,+kernel.RunQueueWait#threshold=1h")
                .agent("wait=on,stalls=1s")
                .record("socket", "starved");

        assertThat(recorded.on("socket", "kernel.Blocked"))
                .hasSizeGreaterThan(10)
                .anyMatch(stall -> Stalled.hasFrame(stall, "awaitAnswer"));
        assertThat(recorded.events("kernel.RunQueueWait")).isEmpty();
    }

    @Test
    void theOptionSetsTheThresholdOrTurnsAllOff() throws Exception {
        Stalled coarse = new Stalled(jvm(",stalls=300ms").record("socket", "fifo"));
        assertThat(coarse.all()).allMatch(stall -> stall.getDuration().toMillis() >= 299);
        coarse.assertWaits("fifo", "openat", "fifo_open", "openFifo");

        Recorded off = jvm(",stalls=off").record("fifo");
        assertThat(off.all()).noneMatch(event -> event.getEventType().getName().startsWith("kernel."));
        assertThat(off.feature("stalls").getBoolean("active")).isFalse();
    }

    @Test
    void hooksAreDetachedWhileNoRecordingWantsThem() throws Exception {
        Jvm jvm = new Jvm(Jdk.V17, directory).main(Stalls.class).agent("wait=on,record=off,programs=off");
        try (Child app = jvm.start("pause", "fifo", "pause")) {
            app.awaitLine("paused");
            // What stays are the hooks on a thread's start and end, and the links that name addresses and read
            // listeners.
            Child.await(() -> app.descriptors().stream()
                            .filter(fd -> String.valueOf(fd).matches(".*bpf.link.*"))
                            .count()
                    <= 4);
            jvm.jcmd(app, "JFR.start");
            app.resume();
            app.awaitLine("paused");

            new Stalled(jvm.dump(app)).assertWaits("fifo", "openat", "fifo_open", "openFifo");
        }
    }

    @Test
    void noStackIsWatchedForWhileOnlyStopsAreWanted() throws Exception {
        String others = Stalled.TYPES.stream()
                .filter(type -> !type.equals("kernel.Stopped"))
                .map(type -> "+" + type + "#enabled=false")
                .collect(Collectors.joining(","));
        Jvm jvm = new Jvm(Jdk.V25, directory)
                .flags("-Xlog:jfr+startup=off", "-XX:StartFlightRecording:" + others)
                // That brings about the fallback, which has a thread for that.
                .flags("-XX:-UsePerfData")
                .agent("wait=on,record=off,programs=off");
        try (Child app = jvm.start("pause")) {
            app.awaitLine("paused");
            // The thread exists only if there was a stall before the recording's settings reached the collector.
            String tasks = "/proc/" + app.pid() + "/task/";
            LongSupplier wakeUps = () -> KernelFiles.names(tasks).stream()
                    .filter(tid -> String.valueOf(KernelFiles.text(tasks + tid + "/comm"))
                            .startsWith("bpfjfr-stacks"))
                    .mapToLong(tid -> Long.parseLong(
                            KernelFiles.fields(tasks + tid + "/status").get("voluntary_ctxt_switches")))
                    .sum();
            Child.await(() -> {
                long before = wakeUps.getAsLong();
                Thread.sleep(1000);
                return wakeUps.getAsLong() - before < 8;
            });
            app.finish().quietOutput();
        }
    }

    /** They are the fallback's, which that flag brings about. */
    @Test
    void threadsThatStartEachOtherRaiseTheirPriorityOnlyOnce() throws Exception {
        Jvm jvm = jvm("").flags("-XX:-UsePerfData").under("nice", "-n", "39");
        try (Child app = jvm.start("fifo", "pause")) {
            app.awaitLine("paused");

            for (String thread : List.of("bpfjfr-stacks-1", "bpfjfr-stacks-2")) {
                assertThat(Child.niceOf(app.thread(thread))).as(thread).isEqualTo(19 - 15);
            }
        }
    }

    @Test
    void tenThousandThreadsAreFollowedAndEndedOnesAreFreed() throws Exception {
        Jvm jvm = jvm("");
        try (Child app = jvm.start("churn", "crowd")) {
            app.awaitLine("paused");
            long followed = JsonParser.parseString(
                            Child.run(directory, "bpftool", "-j", "map", "dump", "id", idOfMap(app, "claimed_slots"))
                                    .quietOutput())
                    .getAsJsonArray()
                    .size();
            assertThat(followed).as("slots ever used, by 12,000 threads").isBetween(10_000L, 10_200L);
            app.finish().quietOutput();
        }
        Stalled run = new Stalled(jvm.recorded());
        run.assertWaits("last", "openat", "fifo_open", "openFifo");
        assertThat(run.recorded().on("idler", "kernel.ThreadSummary").stream()
                        .map(period -> period.getInt("osThreadId"))
                        .distinct())
                .hasSize(10_000);
        assertThat(run.recorded().on("brief", "kernel.ThreadSummary")).hasSizeGreaterThanOrEqualTo(1990);
        assertThat(run.recorded().events("bpf.DataLoss")).isEmpty();
    }

    private String idOfMap(Child app, String name) throws Exception {
        String folder = "/proc/" + app.pid() + "/fdinfo/";
        List<String> own = KernelFiles.names(folder).stream()
                .map(fd -> KernelFiles.fields(folder + fd).get("map_id"))
                .toList();
        return JsonParser.parseString(
                        Child.run(directory, "bpftool", "-j", "map", "show").out())
                .getAsJsonArray()
                .asList()
                .stream()
                .map(JsonElement::getAsJsonObject)
                .filter(map -> map.has("name") && map.get("name").getAsString().equals(name))
                .map(map -> map.get("id").getAsString())
                .filter(own::contains)
                .findFirst()
                .orElseThrow();
    }
}
