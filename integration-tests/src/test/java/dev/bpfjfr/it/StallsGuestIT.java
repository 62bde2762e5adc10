package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.bpfjfr.it.apps.Stalls;
import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Guest;
import dev.bpfjfr.it.support.Recorded;
import dev.bpfjfr.it.support.Stalled;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The causes that need a cgroup, and the others again on older kernels, whose structures differ. */
@Tag("guest")
class StallsGuestIT {
    private static final String CGROUPS = """
            cd /sys/fs/cgroup
            echo +cpu +memory >cgroup.subtree_control
            mkdir jvm jvm/limited cache
            echo threaded >jvm/limited/cgroup.type
            echo +cpu >jvm/cgroup.subtree_control
            echo 100000 1000000 >jvm/limited/cpu.max
            sh -c 'echo $$ >cache/cgroup.procs; exec cat /usr/lib/*/libLLVM* >/dev/null'
            echo $$ >jvm/cgroup.procs
            cd - >/dev/null
            """;

    static Stream<Guest> kernels() {
        // -Dkernels=5.10 tries another; scripts/in-guest says how to make it available.
        return Arrays.stream(System.getProperty("kernels", "6.1,6.12").split(","))
                .map(kernel -> new Guest("amd64", kernel));
    }

    @ParameterizedTest
    @MethodSource("kernels")
    void throttlingReclaimAndTheRestAreFound(Guest guest, @TempDir Path directory) throws Exception {
        String java = Guest.java(
                        "file=recording.jfr," + Guest.STALLS_WITH_STACKS,
                        Stalls.class,
                        "fifo reclaim throttled remote-fault retransmit")
                .replaceFirst("java ", "java -Dfifo.millis=5000 -Ddeaf=" + Built.DEAF + " ");

        // Two CPUs, so that threads also move between them.
        guest.run(directory, 2, CGROUPS + "echo 2 >/proc/sys/kernel/kptr_restrict\n" + java)
                .quietOutput();

        Stalled run = new Stalled(Recorded.read(directory.resolve("recording.jfr")));
        assertThat(run.ofGaps("throttled", "kernel.CpuThrottle")).allSatisfy(stall -> {
            assertThat(stall.getString("cgroup")).isEqualTo("/jvm/limited");
            assertThat(stall.getLong("throttledTime"))
                    .isBetween(
                            stall.getDuration().toNanos() / 2,
                            stall.getDuration().toNanos());
        });
        assertThat(run.recorded().events("kernel.CpuThrottle"))
                .allMatch(stall -> stall.getString("osThreadName").equals("throttled"));

        RecordedEvent squeeze = run.planted("reclaim").get(0);
        List<RecordedEvent> reclaims = run.during(squeeze, "kernel.MemoryReclaim");
        assertThat(reclaims)
                .allMatch(stall -> stall.getString("kind").equals("cgroup reclaim"))
                .anyMatch(stall -> Stalled.hasFrame(stall, "squeeze"))
                .allMatch(stall -> stall.getString("kernelStack").startsWith("try_to_free_mem_cgroup_pages"));
        assertThat(Stalled.nanos(reclaims)).isCloseTo(squeeze.getDuration().toNanos(), withinPercentage(10));

        RecordedEvent scan = run.planted("remote-fault").get(0);
        List<RecordedEvent> faults = run.during(scan, "kernel.PageFault");
        assertThat(faults)
                .filteredOn(fault -> scan.getString("target").equals(fault.getString("path")))
                .anyMatch(fault -> fault.getString("kernelStack").contains("filemap_fault"));

        // In the 6.12 guest the scheduler's statistics were seen to count sleep as queueing, so this uses the clock
        // alone.
        assertThat(Stalled.nanos(run.waits("fifo", "openat", "fifo_open", "openFifo")))
                .isCloseTo(Stalled.nanos(run.planted("fifo")), withinPercentage(10));
        run.assertNoOverlap();
        assertThat(run.recorded().texts("kernel.TcpRetransmit", "state")).contains("ESTABLISHED", "FIN_WAIT1");
    }
}
