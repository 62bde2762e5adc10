package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonParser;
import dev.bpfjfr.it.apps.Marks;
import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.Probes;
import dev.bpfjfr.it.support.Recorded;
import dev.bpfjfr.linux.Cpus;
import dev.bpfjfr.linux.perf.PerfAttr;
import dev.bpfjfr.linux.perf.PerfEvent;
import dev.bpfjfr.linux.probe.TracepointFormat;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ProbeOptionsIT {
    private static final long MILLISECOND = 1_000_000;

    @TempDir
    Path directory;

    @Test
    void counterChangesAreTheThreadsOwn() throws Exception {
        String hop = "ucall:" + Built.WORKLOAD + ":Java_dev_bpfjfr_it_apps_Workloads_hop";
        Recorded recorded = new Jvm(Jdk.V17, directory)
                .flags("-Dworkload=" + Built.WORKLOAD)
                // On the TSC, JFR's durations can all be 0.2% short, and a sleep would seem to end early.
                .withNanosecondTicks()
                .recording(
                        "counter.moves=cpu-migrations,probe=syscall:clock_nanosleep,counters=cpu-clock+cs,threshold=40 ms,probe="
                                + hop + ",counters=moves+cpu-clock")
                .record(("native hogs nap:5 nap:50" + " hop:8".repeat(10)).split(" "));

        assertThat(Probes.of(recorded, "syscall:clock_nanosleep", "nap"))
                .singleElement()
                .satisfies(sleep -> {
                    assertThat(sleep.getDuration()).isGreaterThanOrEqualTo(Duration.ofMillis(50));
                    assertThat(sleep.getLong("cpuClock")).isBetween(0L, 5 * MILLISECOND);
                    assertThat(sleep.getLong("cs")).isBetween(1L, 5L);
                    assertThat(sleep.getLong("moves"))
                            .as("another probe's counter")
                            .isEqualTo(Long.MIN_VALUE);
                });
        // Some kernels skip the hook at one switch in thousands, and that call then has no counters at all.
        assertThat(Probes.of(recorded, hop, "hop"))
                .hasSize(10)
                .filteredOn(
                        call -> call.getLong("cpuClock") != Long.MIN_VALUE || call.getLong("moves") != Long.MIN_VALUE)
                .hasSizeGreaterThanOrEqualTo(8)
                .allSatisfy(call -> {
                    long ownClock = call.getLong("returnValue");
                    assertThat(call.getLong("cpuClock"))
                            .isBetween(ownClock * 9 / 10, call.getDuration().toNanos() - 150 * MILLISECOND);
                    assertThat(call.getLong("moves")).isGreaterThanOrEqualTo(7);
                });
        assertThat(recorded.where("bpf.Counter", "counter", "cpu-clock"))
                .extracting(counter -> counter.getLong("value"))
                .isSorted()
                .last()
                .matches(nanos -> nanos > 40 * MILLISECOND, "includes threads that started later");
    }

    @ParameterizedTest
    @EnumSource
    void aProbeIsAttachedOnlyWhileARecordingWantsIt(Jdk jdk) throws Exception {
        Jvm jvm = new Jvm(jdk, directory).agent("record=off,programs=off,stalls=off,probe=syscall:lseek,counters=cs");

        try (Child app = jvm.start("pause", "marks:10", "pause")) {
            app.awaitLine("paused");
            jvm.jcmd(app, "JFR.start", "name=first");
            long attached = attachments(app);
            jvm.jcmd(app, "JFR.start", "+bpf.Call#enabled=false");
            jvm.jcmd(app, "JFR.stop", "name=first");
            // Two tracepoints, the scheduler's hook, and a counter on each CPU.
            Instant deadline = Instant.now().plusSeconds(60);
            while (attachments(app) != attached - 3 - Cpus.online().size()) {
                assertThat(Instant.now()).isBefore(deadline);
                Thread.sleep(50);
            }

            jvm.jcmd(app, "JFR.start", "+bpf.Call#enabled=true");
            app.resume();
            app.awaitLine("paused");

            assertThat(attachments(app)).isEqualTo(attached);
            Recorded recorded = jvm.dump(app);
            Probes.assertMarks(recorded, "bpf.Call", "syscall:lseek", "arg1");
            assertThat(recorded.numbers("bpf.Call", "cs")).allMatch(switches -> switches >= 0);
            app.finish().quietOutput();
        }
    }

    private static long attachments(Child app) {
        return app.descriptors().stream()
                .filter(fd -> fd != null && fd.matches(".*(perf_event|bpf.link).*"))
                .count();
    }

    @Test
    void otherListenersKeepTheirEvents() throws Exception {
        PerfAttr lseeks = new PerfAttr(PerfAttr.TYPE_TRACEPOINT, TracepointFormat.idOf("syscalls:sys_exit_lseek"));
        Jvm jvm = new Jvm(Jdk.V17, directory).agent("probe=syscall:lseek,probe=tracepoint:syscalls:sys_exit_lseek");
        try (Child app = jvm.start("pause");
                Marks marks = new Marks()) {
            app.awaitLine("paused");
            try (PerfEvent ownThread = PerfEvent.open(lseeks, 0, PerfEvent.ANY_CPU, "")) {
                IntStream.range(0, 1000).forEach(marks::mark);

                assertThat(ownThread.read(1)[0]).isGreaterThanOrEqualTo(1000);
            }
        }
    }

    @Test
    void returnsThatTheKernelDoesNotFollowAreCountedAsLost() throws Exception {
        String probe = "ucall:" + Built.WORKLOAD + ":countdown";
        Recorded recorded = new Jvm(Jdk.V17, directory)
                .flags("-Dworkload=" + Built.WORKLOAD)
                .recording("probe=" + probe + ",probe=syscall:rt_sigreturn")
                .record("native", "recurse:99", "recurse:99", "recurse:9", "spin:300");

        assertThat(recorded.texts("bpf.DataLoss", "source")).containsOnly(probe);
        long lost = recorded.numbers("bpf.DataLoss", "count").stream()
                .mapToLong(Long::longValue)
                .sum();
        assertThat(recorded.events("bpf.Call").size() + lost).isEqualTo(210);
    }

    @Tag("smoke")
    @Test
    void aPidNamespaceChangesNothing() throws Exception {
        Recorded recorded = new Jvm(Jdk.V25, directory)
                .under("unshare", "--pid", "--fork", "--mount-proc")
                .flags("-XX:-UsePerfData")
                .recording("probe=syscall:lseek,probe=uprobe:libc:lseek64")
                .record("marks:10");

        Probes.assertMarks(recorded, "bpf.Call", "syscall:lseek", "arg1");
        Probes.assertMarks(recorded, "bpf.Probe", "uprobe:libc:lseek64", "arg1");
    }

    @Test
    void probeTakesWhatListFinds() throws Exception {
        List<String> probes = new ArrayList<>();
        for (String pattern : List.of("*", "u*:libc:*seek*")) {
            String json = Child.run(directory, Jdk.V25.tool("java"), "-jar", Built.JAR, "list", "--json", pattern)
                    .quietOutput();
            JsonParser.parseString(json)
                    .getAsJsonObject()
                    .getAsJsonArray("probes")
                    .forEach(probe -> probes.add(probe.getAsString()));
        }
        Map<String, List<String>> byKind = probes.stream().collect(Collectors.groupingBy(probe -> probe.split(":")[0]));
        assertThat(byKind)
                .containsKeys(
                        "tracepoint",
                        "rawtracepoint",
                        "uprobe",
                        "uretprobe",
                        "usdt",
                        "profile",
                        "software",
                        "syscall",
                        "ucall");
        assertThat(probes).contains("syscall:fsync", "tracepoint:sched:sched_switch", "usdt:libjvm:hotspot:gc__begin");
        Random random = new Random(3);
        String options = byKind.values().stream()
                .flatMap(kind -> random.ints(4, 0, kind.size()).mapToObj(kind::get))
                .distinct()
                .map("probe="::concat)
                .collect(Collectors.joining(","));

        assertThat(new Jvm(Jdk.V25, directory)
                        .agent("record=off,strict=on," + options)
                        .run("hello")
                        .quietOutput())
                .isEqualTo("hello\n");
        assertThat(Child.run(directory, Jdk.V17.tool("java"), "-jar", Built.JAR, "list", "cpu-clock")
                        .quietOutput())
                .isEqualTo("software:cpu-clock:1000000\ncounter cpu-clock\n");
        assertThat(Child.run(directory, Jdk.V17.tool("java"), "-jar", Built.JAR, "list", "no such thing")
                        .status())
                .isEqualTo(1);
    }
}
