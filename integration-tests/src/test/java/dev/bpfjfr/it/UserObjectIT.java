package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.Recorded;
import dev.bpfjfr.linux.Cpus;
import dev.bpfjfr.linux.KernelFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UserObjectIT {
    @TempDir
    Path directory;

    private Jvm jvm() {
        return new Jvm(Jdk.V17, directory);
    }

    @Test
    void tracepointsOfEachKindAttachWithoutTracefs() throws Exception {
        Recorded recorded = jvm().under(
                        "unshare", "--mount", "sh", "-c", "umount -al -t tracefs,debugfs; exec \"$@\"", "sh")
                .recording(Built.load("tracepoints"))
                .record("marks:10");

        assertHits(recorded, "bpf.tracepoints.hits", "tracepoint", "raw_tp", "tp_btf");
    }

    @Tag("smoke")
    @Test
    void uprobesAttachBySection() throws Exception {
        Path libc = KernelFiles.lines("/proc/self/maps").stream()
                .filter(line -> line.endsWith("/libc.so.6"))
                .map(line -> Path.of(line.substring(line.indexOf('/'))))
                .findFirst()
                .orElseThrow();
        Files.copy(libc, directory.resolve("libc.so.6"));

        Recorded recorded = jvm().under("env", "LD_LIBRARY_PATH=" + directory)
                .recording(Built.load("uprobes"))
                .record("marks:10");

        assertHits(recorded, "bpf.uprobes.hits", "uprobe", "uretprobe");
    }

    /** Each probe saw marks 0 to 9, once each and on the main thread. */
    static void assertHits(Recorded recorded, String type, String... probes) {
        assertThat(recorded.events(type))
                .hasSize(10 * probes.length)
                .extracting(Recorded::threadName)
                .containsOnly("main");
        for (String probe : probes) {
            assertThat(recorded.where(type, "probe", probe))
                    .extracting(hit -> hit.getLong("number"))
                    .as(probe)
                    .containsExactlyInAnyOrderElementsOf(
                            LongStream.range(0, 10).boxed().toList());
        }
    }

    @Test
    void perfBuffersUseTheSamplesThreadAndUntypedRecordsAreHex() throws Exception {
        Recorded recorded = jvm().recording(Built.load("marks")).record("threads:2:1000", "mark:74565");

        assertThat(recorded.events("bpf.marks.samples")).hasSize(2001).allSatisfy(sample -> {
            long number = sample.getLong("number");
            assertThat(Recorded.threadName(sample)).isEqualTo(number < 2000 ? "marker-" + number / 1000 : "main");
        });
        Instant inRing = recorded.only("bpf.marks.marks", "number", 74565L).getStartTime();
        assertThat(recorded.only("bpf.marks.samples", "number", 74565L).getStartTime())
                .isAfterOrEqualTo(inRing);
        assertThat(recorded.only("bpf.marks.untyped", "data", "45230100").getThread())
                .isNull();
    }

    @Test
    void globalsAndCountersReachTheProgram() throws Exception {
        Recorded recorded = jvm().recording(Built.load("settings")
                        + ",var.small=-0x10,var.enabled=ON,var.mode=FAST,var.label=\"a, b\",var.list=[1,2],"
                        + "var.initialised=18446744073709551615,var.zeroed=7,"
                        + "maps.counters.event[all]=clock,counter.clock=cpu-clock/period=0x7fffffffffffffff/")
                .under("taskset", "--cpu-list", Cpus.online().get(0).toString())
                .record("mark:0", "gc", "mark:1");

        List<RecordedEvent> echos = recorded.events("bpf.settings.echos");
        assertThat(Stream.of("small", "enabled", "mode", "label", "list", "initialised", "zeroed")
                        .map(echos.get(0)::<Object>getValue))
                .containsExactly(-16, true, "FAST", "a, b", "[1,2,0]", -1L, 7L);
        assertThat(recorded.numbers("bpf.settings.echos", "counter"))
                .hasSize(2)
                .doesNotHaveDuplicates()
                .allMatch(count -> count > 0);
    }

    @Test
    void lossesAreReported() throws Exception {
        Jvm jvm = jvm().recording(Built.load("overflow") + ",maps.ring.type=big,maps.perf.type=big");

        Recorded recorded = jvm.record("marks:500");

        long lost = recorded.where("bpf.DataLoss", "source", "bpf.overflow.perf").stream()
                .mapToLong(loss -> loss.getLong("count"))
                .sum();
        assertThat(lost).isPositive();
        assertThat(lost + recorded.events("bpf.overflow.perf").size()).isEqualTo(500 * 64);
        assertThat(recorded.where("bpf.DataLoss", "source", "bpf.overflow.ring"))
                .isNotEmpty()
                .allMatch(loss -> loss.getLong("count") == Long.MIN_VALUE);
    }

    @Test
    void jfrSettingsApplyToGeneratedTypes() throws Exception {
        Jvm jvm = jvm().agent(Built.load("all_types") + "," + Built.load("marks"))
                .flags(
                        "-XX:StartFlightRecording:filename=recording.jfr,+bpf.all_types.events#threshold=50us,+bpf.marks.marks#enabled=false");

        Recorded recorded = jvm.record("mark:1000", "mark:90000");

        assertThat(recorded.numbers("bpf.all_types.events", "whole")).containsExactly(90000L);
        assertThat(recorded.events("bpf.marks.marks")).isEmpty();
        assertThat(recorded.events("bpf.marks.samples")).hasSize(2);
    }
}
