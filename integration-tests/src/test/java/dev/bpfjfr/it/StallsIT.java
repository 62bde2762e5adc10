package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.bpfjfr.it.apps.Stalls;
import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.OnDisk;
import dev.bpfjfr.it.support.Recorded;
import dev.bpfjfr.it.support.Stalled;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Each cause that needs no cgroup. JDK 25 also runs in a PID namespace. Naming the default threshold lifts the budget, under
 * which the number of stacks depends on the machine's speed.
 */
class StallsIT {
    private static final Map<Jdk, Stalled> RUNS = new EnumMap<>(Jdk.class);

    @BeforeAll
    static void record(@TempDir(factory = OnDisk.class) Path base) throws Exception {
        for (Jdk jdk : Jdk.values()) {
            Jvm jvm = new Jvm(jdk, Files.createDirectory(base.resolve(jdk.name())))
                    .main(Stalls.class)
                    .flags(
                            "-Ddeaf=" + Built.DEAF,
                            "-Dworkload=" + Built.WORKLOAD,
                            "--enable-native-access=ALL-UNNAMED",
                            "-Xlog:safepoint:file=safepoints.log")
                    .recording("wait=on,stalls=10ms");
            List<String> steps = new ArrayList<>(
                    List.of("socket", "unix", "fifo", "starved", "sync", "cold", "computes", "parks", "retransmit"));
            if (jdk == Jdk.V25) {
                jvm.under("unshare", "--pid", "--fork", "--mount-proc");
                steps.add("virtual");
            }
            RUNS.put(jdk, new Stalled(jvm.record(steps.toArray(String[]::new))));
        }
    }

    @ParameterizedTest
    @EnumSource
    void queueingNamesWhoHadTheCpu(Jdk jdk) {
        Stalled run = RUNS.get(jdk);
        int hog = Integer.parseInt(run.planted("starved").get(0).getString("target"));

        List<RecordedEvent> waits = run.ofGaps("starved", "kernel.RunQueueWait");

        assertThat(waits).allMatch(wait -> wait.getInt("cpu") == 0);
        assertThat(waits)
                .filteredOn(wait -> "hog".equals(wait.getString("culpritName")))
                .hasSizeGreaterThan(waits.size() / 2)
                .allSatisfy(wait -> {
                    assertThat(wait.getInt("culpritPid")).isEqualTo(hog);
                    assertThat(wait.getInt("culpritHostPid") == hog).isEqualTo(jdk == Jdk.V17);
                    assertThat(wait.getLong("culpritTime"))
                            .isBetween(1L, wait.getDuration().toNanos());
                });
        assertThat(run.recorded().on("starved", "kernel.CpuThrottle")).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void summariesAgreeWithTheSchedulersStatistics(Jdk jdk) {
        Recorded recorded = RUNS.get(jdk).recorded();
        RecordedEvent schedstat = recorded.only("test.Planted", "target", "totals");
        List<RecordedEvent> periods = recorded.on("starved", "kernel.ThreadSummary");

        assertThat(Stalled.total(periods, "onCpuTime")).isCloseTo(schedstat.getLong("onCpu"), withinPercentage(5));
        assertThat(Stalled.total(periods, "runQueueTime")).isCloseTo(schedstat.getLong("queued"), withinPercentage(5));
        assertThat(Stalled.total(recorded.on("parks", "kernel.ThreadSummary"), "idleTime"))
                .isGreaterThan(350_000_000);
        assertThat(recorded.on("VM Thread", "kernel.ThreadSummary")).isNotEmpty();
        assertThat(recorded.events("kernel.ThreadSummary"))
                .allSatisfy(period -> assertThat(period.getLong("onCpuTime")
                                + period.getLong("runQueueTime")
                                + period.getLong("blockedTime"))
                        .isCloseTo(period.getDuration().toNanos(), within(1_000_000L)));
    }

    @ParameterizedTest
    @EnumSource
    void aBlockedCallNamesItsPeerOrFile(Jdk jdk) {
        RUNS.get(jdk).assertWaits("socket", "read", "tcp_recvmsg", "awaitAnswer");
        RUNS.get(jdk).assertWaits("unix", "read", "unix_stream", "awaitAnswer");
        RUNS.get(jdk).assertWaits("fifo", "openat", "fifo_open", "openFifo");
    }

    @ParameterizedTest
    @EnumSource
    void aSeriesOfSyncsIsAFewStallsOfManySleeps(Jdk jdk) {
        RecordedEvent sync = RUNS.get(jdk).planted("sync").get(0);
        List<RecordedEvent> stalls = RUNS.get(jdk).during(sync, "kernel.Blocked");

        assertThat(stalls).allSatisfy(stall -> {
            assertThat(stall.getString("syscall")).isIn("fsync", "write");
            assertThat(stall.getString("target")).isEqualTo(sync.getString("target"));
        });
        assertThat(stalls)
                .filteredOn(stall -> stall.getString("syscall").equals("fsync"))
                .anyMatch(stall -> stall.getInt("sleepCount") > 1)
                .anyMatch(stall -> Stalled.hasFrame(stall, "appendDurably"));
        // A millisecond of work ends a series of sleeps, and a short series stays under the threshold.
        assertThat(Stalled.total(stalls, "sleepTime"))
                .isBetween(Stalled.asleep(List.of(sync)) / 2, sync.getDuration().toNanos());
    }

    @ParameterizedTest
    @EnumSource
    void aColdScanIsPageFaultsInThatFile(Jdk jdk) {
        RecordedEvent scan = RUNS.get(jdk).planted("cold").get(0);
        List<RecordedEvent> faults = RUNS.get(jdk).during(scan, "kernel.PageFault").stream()
                .filter(fault -> scan.getString("target").equals(fault.getString("path")))
                .toList();

        assertThat(faults).isNotEmpty().allSatisfy(fault -> {
            assertThat(fault.getLong("address") + 1)
                    .as("one of the addresses that the scan reads")
                    .matches(end -> end % 4096 == 0);
            assertThat(fault.getLong("sleepTime"))
                    .isBetween(1L, fault.getDuration().toNanos());
        });
        assertThat(faults)
                .anyMatch(fault -> fault.getInt("sleepCount") > 1)
                .anyMatch(fault -> Stalled.hasFrame(fault, "touchBackwards"))
                .anyMatch(fault -> fault.getString("kernelStack").contains("filemap_fault"));
    }

    @ParameterizedTest
    @EnumSource
    void computingAndParkingAreNoStalls(Jdk jdk) {
        Stalled run = RUNS.get(jdk);

        for (String thread : List.of("computes", "parks")) {
            assertThat(run.recorded().on(thread, "kernel.ThreadSummary")).isNotEmpty();
            // A thread's start and end can really block, on the lock of the address space.
            RecordedEvent planted = run.planted(thread).get(0);
            assertThat(Stalled.TYPES)
                    .filteredOn(type -> !run.during(planted, type).isEmpty())
                    .isSubsetOf("kernel.RunQueueWait");
        }
        assertThat(run.all())
                .noneMatch(stall -> stall.getString("osThreadName").startsWith("bpfjfr-"))
                .noneMatch(stall -> stall.getString("osThreadName").equals("hog"));
        run.assertNoOverlap();
    }

    @ParameterizedTest
    @EnumSource
    void onlyThisJvmsRetransmissionsAppear(Jdk jdk) {
        String[] ports =
                RUNS.get(jdk).planted("retransmit").get(0).getString("target").split(" ");
        Recorded recorded = RUNS.get(jdk).recorded();

        assertThat(recorded.where("kernel.TcpRetransmit", "remoteAddress", "127.0.0.1:" + ports[1]))
                .allMatch(segment -> segment.getString("localAddress").equals("127.0.0.1:" + ports[0]))
                .extracting(segment -> segment.getString("state"))
                .contains("ESTABLISHED", "FIN_WAIT1");
        assertThat(recorded.texts("kernel.TcpRetransmit", "localAddress")).doesNotContain("127.0.0.1:" + ports[1]);
    }

    @ParameterizedTest
    @EnumSource
    void nearlyAllLongStallsHaveAStackAndNoneTookASafepoint(Jdk jdk) throws Exception {
        Stalled run = RUNS.get(jdk);
        Set<String> threads = Set.of("socket", "unix", "fifo", "starved", "sync", "cold", "filler");
        List<RecordedEvent> stalls = run.all().stream()
                .filter(stall -> threads.contains(String.valueOf(Recorded.threadName(stall)))
                        && stall.getDuration().toMillis() >= 20)
                .toList();

        assertThat(stalls)
                .filteredOn(stall -> stall.getString("javaStack") != null)
                .hasSizeGreaterThan(stalls.size() * 9 / 10);
        assertThat(Files.readString(run.recorded().file().resolveSibling("safepoints.log")))
                .contains("Safepoint \"")
                .doesNotContain("ThreadDump", "StackTrace");
    }

    @Test
    void aCarrierNamesItsVirtualThread() {
        assertThat(RUNS.get(Jdk.V25).recorded().events("kernel.Blocked"))
                .filteredOn(stall ->
                        String.valueOf(stall.getString("virtualThread")).matches("request-7 #\\d+")
                                && "openat".equals(stall.getString("syscall")))
                .singleElement()
                .matches(stall -> Stalled.hasFrame(stall, "openFifo"))
                .matches(stall -> Recorded.threadName(stall).startsWith("ForkJoinPool"));
    }
}
