package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Flood;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.Recorded;
import dev.bpfjfr.linux.Cpus;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** More records than can be drained. */
class OverloadIT {
    @TempDir
    Path directory;

    @Test
    void theApplicationNeverWaitsAndEachRecordIsRecordedOrCounted() throws Exception {
        // Loaded as C, to show that the agent supplies bpfjfr.h. Probes that never fire make each probe's ring smaller.
        Jvm jvm = new Jvm(Jdk.V17, directory)
                .under("taskset", "--cpu-list", Cpus.online().get(0).toString())
                .flags("-Dworkload=" + Built.WORKLOAD, "-Xmx48m")
                .recording("programs=off,stalls=off,"
                        + Flood.options(Built.ROOT.resolve("integration-tests/src/test/bpf/flood.bpf.c")) + ","
                        + Built.load("marks") + ",probe=rawtracepoint:sched_wait_task".repeat(7));
        // No CPU's perf buffer holds this many, and the calls return although nothing is being drained.
        int unread = 180_000;
        Recorded recorded = jvm.record("native", "flood-unread:" + unread, "marks:10", "flood:20000");

        Flood.TYPES.forEach((source, type) -> {
            assertThat(recorded.lost(source)).as(source).isPositive();
            assertThat(recorded.lost(source) + recorded.events(type).size())
                    .as(source)
                    .isEqualTo(unread + 20_000);
        });
        assertThat(recorded.events("bpf.marks.marks")).hasSize(10);
        assertThat(recorded.texts("bpf.MapEntry", "map")).noneMatch(map -> map.contains("drops"));
    }

    @Test
    void duringAFloodOtherSourcesGetThroughAndTheJvmCanEnd() throws Exception {
        Jvm jvm = new Jvm(Jdk.V25, directory)
                .flags("-Dworkload=" + Built.WORKLOAD, "--enable-native-access=ALL-UNNAMED", "-Xmx48m")
                // The flood is still drained. Its events are disabled, as they would make the recording slow to read.
                .flags("-XX:StartFlightRecording:filename=recording.jfr,+bpf.flood.sampled#threshold=1s")
                .agent(Flood.options(Built.object("flood")).replaceFirst(",probe=.*", "," + Built.load("marks")));

        Recorded recorded = jvm.record("native", "keep-flooding", "marks:10");

        assertThat(recorded.events("bpf.marks.samples")).hasSize(10);
        assertThat(recorded.on("flooder", "bpf.flood.reserved")).isNotEmpty();
    }
}
