package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.bpfjfr.it.apps.Marks;
import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.Probes;
import dev.bpfjfr.it.support.Recorded;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One JVM runs every kind of probe that needs no guest, while another process makes the same calls. */
class ProbeKindsIT {
    private static final String LIBRARY = Built.WORKLOAD.toString();
    private static final List<String> PROBES = List.of(
            "tracepoint:syscalls:sys_enter_lseek",
            "tracepoint:net:net_dev_queue",
            "tracepoint:syscalls:sys_enter_openat",
            "syscall:uname",
            "tracepoint:syscalls:sys_enter_*poll_*wait",
            "rawtracepoint:net_dev_queue",
            "uprobe:libc:lseek64",
            "uretprobe:libc:lseek64",
            "usdt:libjvm:hotspot:thread__sleep__begin",
            "profile:hz:200",
            "software:page-faults:1",
            "syscall:lseek",
            "ucall:libc:lseek64",
            "ucall:libjvm:JVM_Sleep*",
            "ucall:" + LIBRARY + ":countdown");

    private static Recorded recorded;
    private static long pid;

    @BeforeAll
    static void record(@TempDir Path directory) throws Exception {
        Jvm jvm = new Jvm(Jdk.V17, directory)
                .flags("-Dworkload=" + LIBRARY, "-Xint")
                .recording(PROBES.stream().map("probe="::concat).collect(Collectors.joining(",")));
        try (Child app =
                jvm.start("pause", "marks:10", "send:3", "sleeps:5", "spin:500", "faults:50", "native", "recurse:4")) {
            pid = app.pid();
            app.awaitLine("paused");
            new Jvm(Jdk.V17, directory)
                    .flags("-Dworkload=" + LIBRARY)
                    .run("marks:10", "send:3", "sleeps:1", "native", "recurse:1")
                    .quietOutput();
            app.finish().quietOutput();
        }
        recorded = jvm.recorded();
    }

    private static List<RecordedEvent> before(List<RecordedEvent> events, String thread) {
        Instant limit = recorded.on(thread, "bpf.Probe").get(0).getStartTime();
        return events.stream()
                .filter(event -> event.getStartTime().isBefore(limit))
                .toList();
    }

    @Test
    void neitherOtherProcessesNorTheAgentAreSeen() {
        assertThat(recorded.all().stream()
                        .filter(event -> event.getEventType().getName().matches("bpf\\.(Probe|Call|tracepoint.*)")))
                .isNotEmpty()
                .allMatch(event -> event.getInt("processId") == pid)
                .noneMatch(event -> event.getString("osThreadName").startsWith("bpfjfr"));
        assertThat(recorded.events("bpf.tracepoint.syscalls.sys_enter_epoll_pwait"))
                .as("only the poller makes this call")
                .isEmpty();
        assertThat(recorded.events("bpf.DataLoss")).isEmpty();
    }

    @Test
    void probesOnOneCallEachSeeItOnce() {
        Probes.assertMarks(before(recorded.events("bpf.tracepoint.syscalls.sys_enter_lseek"), "send"), "offset");
        Map<String, List<String>> fields = Map.of(
                "uprobe:libc:lseek64", List.of("arg1"),
                "uretprobe:libc:lseek64", List.of("returnValue"),
                "syscall:lseek", List.of("arg1", "returnValue"),
                "ucall:libc:lseek64", List.of("arg1", "returnValue"));
        fields.forEach((probe, names) ->
                names.forEach(field -> Probes.assertMarks(Probes.of(recorded, probe, "main"), field)));
    }

    @Test
    void argumentsThatAProbeLacksAreAbsent() {
        assertThat(Probes.of(recorded, "syscall:lseek", "main"))
                .allMatch(call -> call.getLong("arg2") >= 0 && call.getLong("arg3") == Long.MIN_VALUE);
        assertThat(recorded.where("bpf.Probe", "probe", "rawtracepoint:net_dev_queue"))
                .hasSize(3)
                .allMatch(hit -> hit.getLong("arg1") == Long.MIN_VALUE)
                .extracting(hit -> hit.getLong("arg0"))
                .isEqualTo(recorded.numbers("bpf.tracepoint.net.net_dev_queue", "skbaddr"));
    }

    @Test
    void tracepointsHaveTheirOwnFieldsWithStrings() {
        List<RecordedEvent> packets = recorded.on("send", "bpf.tracepoint.net.net_dev_queue");
        assertThat(packets).extracting(packet -> packet.getString("name")).containsExactly("lo", "lo", "lo");
        long first = packets.get(0).getLong("len");
        assertThat(packets).extracting(packet -> packet.getLong("len") - first).containsExactly(0L, 1L, 2L);
    }

    @Test
    void systemCallTracepointsHaveOnlyWhatAProgramIsGiven() {
        assertThat(recorded.events("bpf.tracepoint.syscalls.sys_enter_openat")
                        .get(0)
                        .getFields())
                .extracting(field -> field.getName())
                .contains("dfd", "filename")
                .doesNotContain("__filename_val");
        assertThat(recorded.numbers("bpf.tracepoint.syscalls.sys_enter_openat", "dfd"))
                .contains(-100L);
    }

    @Test
    void usdtAndASafeReturnProbeSeeEachSleep() {
        assertThat(Probes.of(recorded, "usdt:libjvm:hotspot:thread__sleep__begin", "sleeps"))
                .hasSize(5)
                .allMatch(hit -> hit.getLong("arg0") == 20 && hit.getLong("arg1") == Long.MIN_VALUE);
        assertThat(Probes.of(recorded, "ucall:libjvm:JVM_Sleep", "sleeps"))
                .hasSize(5)
                .allMatch(call -> call.getDuration().toMillis() >= 20);
    }

    @Test
    void samplesFollowCpuTimeAndFaults() {
        // 100 in theory. The timer also runs while a hypervisor has taken the CPU away.
        assertThat(Probes.of(recorded, "profile:hz:200", "spin")).hasSizeBetween(70, 250);
        assertThat(Probes.of(recorded, "profile:hz:200", "sleeps")).hasSizeLessThan(10);
        Instant from = recorded.only("bpf.tracepoint.syscalls.sys_enter_lseek", "offset", Marks.MARK + 200)
                .getStartTime();
        Instant to = recorded.only("bpf.tracepoint.syscalls.sys_enter_lseek", "offset", Marks.MARK + 201)
                .getStartTime();
        assertThat(Probes.of(recorded, "software:page-faults:1", "faults"))
                .filteredOn(fault -> fault.getStartTime().isAfter(from)
                        && fault.getStartTime().isBefore(to))
                .hasSize(50);
    }

    @Test
    void recursiveCallsNest() {
        List<RecordedEvent> calls = Probes.of(recorded, "ucall:" + LIBRARY + ":countdown", "recurse");
        assertThat(calls)
                .extracting(call -> call.getLong("arg0"), call -> call.getLong("returnValue"))
                .containsExactly(tuple(4L, 50L), tuple(3L, 40L), tuple(2L, 30L), tuple(1L, 20L), tuple(0L, 10L));
        assertThat(calls).extracting(RecordedEvent::getEndTime).isSortedAccordingTo(Comparator.reverseOrder());
    }
}
