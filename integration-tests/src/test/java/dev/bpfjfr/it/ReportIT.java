package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.bpfjfr.it.apps.NamedWaits;
import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Commands;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.Released;
import dev.bpfjfr.it.support.Stored;
import dev.bpfjfr.it.support.Verdicts;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import net.jpountz.lz4.LZ4FrameOutputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReportIT {
    private static final int RULES = 22;

    @TempDir
    Path directory;

    private List<JsonObject> verdicts(Path recording) throws Exception {
        return Verdicts.of(directory, recording).all();
    }

    private Child.Result report(Object file) throws Exception {
        return new Commands(directory).run("report", file);
    }

    private static String text(List<JsonObject> verdicts, String rule) {
        return new Verdicts(verdicts).text(rule);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            starved     | CpuStarvation     | WARNING .* hog \\(pid \\d+\\) had the CPU .* worker was .* Move hog to .*
            crowded     | CpuStarvation     | WARNING .*Waits for a CPU that have no event of their own came to .*
            hostile     | CpuStarvation     | WARNING .*hog \\(pid \\d+\\) had the CPU .*
            throttled   | CpuThrottling     | WARNING .* by the quota of cgroup /shop\\. .*cpu\\.max.*
            page-faults | PageFaults        | INFO .* on /shop/index\\.bin\\. .* worker was .*Faults.* Load the file .*
            slow-sync   | SlowDisk          | INFO .* on /shop/journal\\.bin\\. .* worker was blocked in .*
            reclaim     | MemoryReclaim     | WARNING .* in cgroup reclaim\\. .* worker was .*memory\\.high.*
            retransmits | TcpRetransmits    | WARNING .* to 127\\.0\\.0\\.1\\. .*:7070.* accept backlog.*
            gc-pause    | StretchedPauses   | WARNING .* in a GC pause .* GC Thread#\\d was queued behind hog .*
            safepoint   | StretchedPauses   | WARNING .* all threads to stop .* straggler was queued behind hog .*
            costly      | CostlyProgram     | INFO The program costly .* of planter .* hottest line is .*planted.bpf.c:.*
            costly      | SlowdownAfterLoad | WARNING The program costly .* median test\\.Request went from .* It took .*
            slowdown    | SlowdownAfterLoad | INFO The program .* of planter .* may be a coincidence.* cost=on .*
            """)
    void aRuleFindsItsPlantedFault(String recording, String rule, String expected) throws Exception {
        List<JsonObject> verdicts = verdicts(Stored.recording(recording));

        assertThat(text(verdicts, rule)).matches(expected);
        assertThat(verdicts)
                .extracting(verdict -> verdict.get("score").getAsInt())
                .isSortedAccordingTo(Comparator.reverseOrder());
    }

    @Tag("smoke")
    @Test
    void everyRuleJudgesAHealthyRecordingAndFindsNothing() throws Exception {
        // It has no server and no virtual thread. RequestHarmIT and VirtualThreadsIT have healthy ones.
        Set<String> inapplicable = Set.of("bpfjfr.QueuedRequests", "bpfjfr.PinnedCarrier");

        assertThat(verdicts(Stored.recording("healthy")))
                .hasSize(RULES)
                .allSatisfy(verdict -> assertThat(verdict.get("severity").getAsString())
                        .as("%s", verdict)
                        .isEqualTo(inapplicable.contains(verdict.get("rule").getAsString()) ? "NA" : "OK"));
    }

    /** It has no idle mark for a server's read, which would pass for a slow peer. */
    @Test
    void rulesThatNeedDetailsDoNotJudgeTheFirstReleasesRecordings() throws Exception {
        List<JsonObject> verdicts = verdicts(new Released(1).recording("waits"));

        assertThat(List.of("SlowPeer", "Nagle", "FullPipe", "KernelLock", "OtherWaits", "ListenOverflow"))
                .allMatch(rule -> text(verdicts, rule).startsWith("NA "));
        assertThat(text(verdicts, "ContendedLock"))
                .matches("\\w+ .* on Waits\\$Ledger.* holder holder was in Thread.sleep.*");
    }

    @Test
    void aLongReadFromAPipeIsNotASlowDisk() throws Exception {
        assertThat(text(verdicts(Stored.recording("waits")), "SlowDisk")).startsWith("OK ");
    }

    @Test
    void noRuleAppliesWithoutTheAgent() throws Exception {
        new Jvm(Jdk.V25, directory)
                .flags("-XX:StartFlightRecording:filename=plain.jfr")
                .run("gc")
                .quietOutput();

        assertThat(report("plain.jfr").quietOutput())
                .contains("All rules. Not applicable: The recording was made without the bpfjfr agent.");
    }

    @Test
    void lostRecordsAndFeaturesThatWereOffAreTold() throws Exception {
        new Jvm(Jdk.V17, directory)
                .recording("stalls=off," + Built.load("overflow") + ",load=missing.o")
                .run("marks:50");

        List<JsonObject> verdicts = verdicts(directory.resolve("recording.jfr"));

        assertThat(text(verdicts, "LostEvents")).matches("WARNING Lost: \\d+ records of .*overflow.*");
        assertThat(text(verdicts, "FeaturesOff")).startsWith("WARNING Off: load=missing.o, stalls.");
        assertThat(text(verdicts, "PageFaults")).startsWith("NA The feature stalls was off.");
    }

    @Test
    void manyFindingsFitOneScreenAndNamesCannotSteerIt() throws Exception {
        Path all = Stored.joined(
                directory.resolve("all.jfr"),
                "hostile",
                "throttled",
                "page-faults",
                "slow-sync",
                "reclaim",
                "retransmits",
                "costly",
                "gc-pause");

        String screen = report(all).quietOutput();

        assertThat(screen).contains("CPU Throttling. ", "TCP Retransmits. ", "--json and --html have these in full");
        assertThat(screen.lines()).hasSizeLessThanOrEqualTo(40).allMatch(line -> line.length() <= 110);
        assertThat(report(Stored.recording("hostile")).quietOutput())
                .contains("<b>?[31mhog", "[a](b)?[2J")
                .doesNotContain("\033");
    }

    @Test
    void aZipIsReadWithoutNativeCode() throws Exception {
        try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(directory.resolve("a.zip")))) {
            zip.putNextEntry(new ZipEntry("a.jfr"));
            zip.write(Stored.bytes("throttled"));
        }

        Child.Result result = Child.run(
                directory, Jdk.V25.tool("java"), "-Xlog:class+load:classes.txt", "-jar", Built.JAR, "report", "a.zip");

        assertThat(result.quietOutput()).contains("WARNING  CPU Throttling.");
        assertThat(Files.readString(directory.resolve("classes.txt")))
                .contains("dev.bpfjfr.analysis.reader.RecordingReader")
                .doesNotContain("com.sun.jna.Native ", "dev.bpfjfr.linux.sys.");
    }

    @Test
    void anLz4FileIsReadToo() throws Exception {
        try (LZ4FrameOutputStream lz4 = new LZ4FrameOutputStream(Files.newOutputStream(directory.resolve("a.lz4")))) {
            lz4.write(Stored.bytes("throttled"));
        }

        assertThat(new Commands(directory).run("report", "a.lz4").quietOutput()).contains("WARNING  CPU Throttling.");
    }

    @Test
    void aFileThatCannotBeReadIsRefusedWithTheReason() throws Exception {
        byte[] whole = Stored.bytes("healthy");
        byte[] zipped = Files.readAllBytes(Stored.recording("healthy"));
        byte[] damaged = whole.clone();
        Arrays.fill(damaged, 16, 64, (byte) 0x7f);
        Map<byte[], String> reasons = Map.of(
                new byte[0],
                "it is empty",
                "not JFR at all, but long enough".getBytes(),
                "it is not a recording",
                Arrays.copyOf(whole, whole.length - 1),
                "it is truncated",
                Arrays.copyOf(zipped, zipped.length / 2),
                "it is truncated",
                damaged,
                "it is damaged");
        for (Map.Entry<byte[], String> reason : reasons.entrySet()) {
            Files.write(directory.resolve("bad.jfr"), reason.getKey());

            Child.Result result = report("bad.jfr");

            assertThat(result.err()).hasLineCount(1).startsWith("bpfjfr: Cannot read bad.jfr: " + reason.getValue());
            assertThat(result.status()).isEqualTo(1);
        }
    }

    @Test
    void aLongFileShowsProgressAndItsWholeChunksOutliveACut() throws Exception {
        int copies = (40 << 20) / Stored.bytes("throttled").length;
        Path file = Stored.repeated(directory.resolve("long.jfr"), "throttled", copies);
        byte[] bytes = Files.readAllBytes(file);
        Files.write(file, Arrays.copyOf(bytes, bytes.length - 1000));

        Child.Result result = report("long.jfr");

        assertThat(result.err())
                .contains(
                        "bpfjfr: Reading long.jfr: 80%",
                        "Only the first " + (copies - 1) + " chunks of long.jfr could be read: it is truncated.");
        assertThat(result.out()).contains("WARNING  CPU Throttling.");
        assertThat(result.status()).isZero();
    }

    @Test
    void aLongCompressedFileGivesWhatThePlainOneDoes() throws Exception {
        Path plain = Stored.repeated(
                directory.resolve("long.jfr"), "throttled", (20 << 20) / Stored.bytes("throttled").length);
        try (OutputStream zipped = new GZIPOutputStream(Files.newOutputStream(directory.resolve("long.gz")))) {
            Files.copy(plain, zipped);
        }

        assertThat(new Commands(directory).json("report", "long.gz"))
                .isEqualTo(new Commands(directory).json("report", plain));
        assertThat(new Commands(directory, "-Djava.io.tmpdir=missing")
                        .run("report", "long.gz")
                        .err())
                .contains("it could not be unpacked to a temporary file", "-Djava.io.tmpdir=");
    }

    @Test
    void withoutTheAgentItTellsWhatTheJvmRecorded() throws Exception {
        new Jvm(Jdk.V17, directory)
                .flags("-XX:StartFlightRecording:filename=plain.jfr")
                .main(NamedWaits.class)
                .run("timeout")
                .quietOutput();

        assertThat(report("plain.jfr").quietOutput().replaceAll("\\s+", " "))
                .matches(
                        "This recording was made without the bpfjfr agent; .* in a socket read on 127.0.0.1:\\d+, in .* EVENT OR METHOD COUNT .* test.Request 1 .*in a socket read.*");
    }
}
