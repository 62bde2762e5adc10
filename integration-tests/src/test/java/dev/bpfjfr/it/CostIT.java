package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Commands;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.Recorded;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Another process plants a costly program and a cheap one on the JVM's calls, and has ended before the recording is read. */
class CostIT {
    private static final int CALLS = 400_000;

    @TempDir
    static Path directory;

    private static Recorded recorded;
    private static Commands commands;
    private static List<Long> ownCounts;
    private static long planterPid;

    @BeforeAll
    static void record() throws Exception {
        Jvm jvm = new Jvm(Jdk.V17, directory).recording("wait=on,cost=on");
        try (Child app =
                jvm.start("pause", "threads:1:" + CALLS / 2, "pause", "threads:1:" + CALLS / 2, "spin:500", "pause")) {
            app.awaitLine("paused");
            String withTracefs =
                    "mountpoint -q /sys/kernel/tracing || mount -t tracefs tracefs /sys/kernel/tracing; exec \"$@\"";
            List<String> command = List.of(
                    "unshare",
                    "--mount",
                    "sh",
                    "-c",
                    withTracefs,
                    "sh",
                    Built.PLANTER.toString(),
                    Built.object("planted").toString(),
                    "" + app.pid());
            try (Child planter = new Child(directory, command)) {
                planterPid = planter.pid();
                planter.awaitLine("attached");
                for (int half = 0; half < 2; half++) {
                    app.resume();
                    app.awaitLine("paused");
                    jvm.jcmd(app, "JFR.dump", "filename=half" + half + ".jfr");
                }
                planter.resume();
                ownCounts = planter.awaitLine("detached").stream()
                        .map(Long::valueOf)
                        .toList();
                jvm.jcmd(app, "JFR.dump", "filename=detached.jfr");
                planter.finish().quietOutput();
            }
            app.finish().quietOutput();
        }
        recorded = jvm.recorded();
        commands = new Commands(directory);
    }

    @Tag("smoke")
    @Test
    void theCostlyProgramRanksFirstWithExactRunsAndAFairShare() throws Exception {
        JsonObject report = commands.json("programs", recorded.file());

        List<JsonObject> programs = Commands.objects(report, "programs");
        JsonObject costly = programs.get(0);
        JsonObject cheap = programs.stream()
                .filter(program -> program.get("name").equals(new JsonPrimitive("cheap")))
                .findFirst()
                .orElseThrow();
        assertThat(costly.get("name").getAsString()).isEqualTo("costly");
        assertThat(costly.get("loaderPid").getAsLong()).isEqualTo(planterPid);
        assertThat(costly.get("unloaded").isJsonNull()).isFalse();
        assertThat(List.of(
                        costly.get("runCount").getAsLong(),
                        cheap.get("runCount").getAsLong()))
                .isEqualTo(ownCounts)
                .allMatch(runs -> runs >= CALLS);
        long sampledNanos = costly.get("samples").getAsLong()
                * recorded.events("bpf.SampleCount")
                        .get(0)
                        .getDuration("interval")
                        .toNanos();
        long kernelNanos = costly.get("runTimeNanos").getAsLong();
        assertThat(sampledNanos).isCloseTo(kernelNanos, within(kernelNanos / 5));
        assertThat(report.get("totalSamples").getAsLong())
                .as("the spinning is counted too")
                .isGreaterThan(costly.get("samples").getAsLong() + 150);
        assertThat(cheap.get("samples").getAsLong())
                .isLessThan(costly.get("samples").getAsLong() / 10);
        System.out.println("Sampled " + sampledNanos + " ns, where the kernel counted " + kernelNanos);
    }

    @Test
    void theVerdictSaysWhoWhereAndWhichLine() throws Exception {
        assertThat(commands.run("programs", recorded.file()).quietOutput())
                .startsWith("costly (id ")
                .contains(
                        "loaded by planter (pid " + planterPid + ") at ",
                        "attached to tracepoint:sys_enter_lseek",
                        "of the JVM's CPU time",
                        "/* hot */");
    }

    @Test
    void attachmentsAndMapsAreKeptCurrent() {
        for (String program : List.of("costly", "cheap")) {
            String attached = "[{\"kind\":\"tracepoint\",\"target\":\"sys_"
                    + (program.equals("cheap") ? "exit" : "enter") + "_lseek\"}]";
            List<RecordedEvent> listings = recorded.where("bpf.Program", "programName", program);
            assertThat(listings)
                    .extracting(listing -> listing.getString("attachments"))
                    .containsSubsequence(attached, "[]");
            assertThat(listings.get(0).getString("maps")).contains("{\"name\":\"runs\",\"type\":\"array\",\"size\":3}");
        }
        assertThat(recorded.where("bpf.Program", "programName", "bpfjfr_task_exit"))
                .extracting(listing -> listing.getString("attachments"))
                .doesNotContainNull()
                .anyMatch(attachments -> attachments.contains("sched_process_exit"));
    }

    @Test
    void samplesAreOnTheirThreadAndIncludeHelpers() {
        List<RecordedEvent> samples = recorded.where("bpf.ProgramSample", "programName", "costly");
        assertThat(samples.stream().filter(sample -> "grind".equals(sample.getString("functionName"))))
                .allMatch(sample -> "marker-0".equals(Recorded.threadName(sample)))
                .anyMatch(sample -> sample.getString("kernelStack").matches("(?s).*(random|rnd).*\ngrind\n.*syscall.*"))
                .anyMatch(sample -> sample.getString("sourceLine").matches(".*planted.bpf.c:\\d+: .*hot.*"));
    }

    @Test
    void eachChunkWithSamplesCanBeAnnotatedAlone() throws Exception {
        Child.run(directory, Jdk.V17.tool("jfr"), "disassemble", "--max-chunks", 1, "recording.jfr")
                .quietOutput();

        assertThat(commands.shareOfHotLines(recorded.file())).isGreaterThan(0.8);
        assertThat(commands.shareOfHotLines(directory.resolve("recording_1.jfr")))
                .isGreaterThan(0.8);
    }

    @Test
    void assemblyIsInterleavedWithTheSource() throws Exception {
        assertThat(commands.run("annotate", "--asm", recorded.file(), "costly").quietOutput())
                .containsPattern("(?s)grind:.*planted.bpf.c:\\d+ +state = state.*\\d%  +[0-9a-f]+: +(call|bl)");
    }

    @Test
    void exportedBtfIsWhatBpftoolReads() throws Exception {
        commands.run("btf", recorded.file(), "costly", "costly.btf").quietOutput();

        assertThat(Child.run(directory, "bpftool", "btf", "dump", "file", "costly.btf")
                        .quietOutput())
                .contains("FUNC 'grind'", "STRUCT 'syscall_entry'");
        assertThat(commands.run("btf", recorded.file(), "costly", "costly.btf").err())
                .contains("it exists");
    }

    @Test
    void figuresThatWereNotRecordedAreNotZero(@TempDir Path other) throws Exception {
        Jvm jvm = new Jvm(Jdk.V17, other)
                .flags(
                        "-XX:StartFlightRecording:filename=recording.jfr,+bpf.ProgramSample#enabled=false,+bpf.ProgramStatistics#enabled=false")
                .agent("wait=on,cost=on");

        assertThat(Commands.objects(
                        commands.json("programs", jvm.record("spin:100").file()), "programs"))
                .isNotEmpty()
                .allMatch(program -> program.get("share").isJsonNull()
                        && program.get("runCount").isJsonNull());
    }

    @Test
    void badInputIsExplained() throws Exception {
        Files.write(directory.resolve("cut.jfr"), Arrays.copyOf(Files.readAllBytes(recorded.file()), 5000));
        Files.writeString(directory.resolve("empty.jfr"), "");
        Map<List<Object>, String> mistakes = Map.of(
                List.of("programs", "absent.jfr"), "no such file",
                List.of("programs", "empty.jfr"), "it is empty",
                List.of("programs", "cut.jfr"), "truncated",
                List.of("programs", Built.PLANTER), "not a recording",
                List.of("annotate", recorded.file(), "costyl"), "Did you mean costly?");
        for (Map.Entry<List<Object>, String> mistake : mistakes.entrySet()) {
            Child.Result result = commands.run(mistake.getKey().toArray());

            assertThat(result.status()).isEqualTo(1);
            assertThat(result.err()).hasLineCount(1).contains(mistake.getValue());
        }
    }
}
