package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Guest;
import dev.bpfjfr.it.support.Probes;
import dev.bpfjfr.it.support.Recorded;
import dev.bpfjfr.it.support.WriteCost;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The only guest with a PMU. QEMU's runs at a cycle a nanosecond. */
@Tag("guest")
class Arm64GuestIT {
    private static Recorded recorded;
    private static Recorded sampled;

    @BeforeAll
    static void record(@TempDir Path directory) throws Exception {
        String options = String.join(
                ",",
                "file=recording.jfr,counter.evt=cycles/period=0x7fffffffffffffff/",
                WriteCost.options("aarch64", "evt"),
                "load=" + Built.PERF_STYLE_OBJECT + ",maps.per_cpu.event[all]=evt",
                "probe=ucall:libc:lseek64,probe=kcall:shmem_file_llseek");

        Guest.ARM64
                .run(
                        directory,
                        // Hides the system's libbpf, so that the agent has to use the one in its jar.
                        "mount --bind /dev/null /usr/lib/aarch64-linux-gnu/libbpf.so.1\n"
                                + Guest.java(options, "write:50 marks:10") + "\n"
                                // QEMU times overflows only for its one cycle counter, which the first JVM's counters
                                // hold.
                                + Guest.java(
                                        "file=sampled.jfr,programs=off,probe=hardware:cycles:10000000", "spin:1000"))
                .quietOutput();

        recorded = Recorded.read(directory.resolve("recording.jfr"));
        sampled = Recorded.read(directory.resolve("sampled.jfr"));
    }

    @Test
    void theSampleCountsRealCycles() {
        assertThat(WriteCost.counted(recorded)).allMatch(write -> write.getLong("counter_delta") > 1000);
        assertThat(recorded.only("bpf.ProgramLoad", "programName", "write_begins")
                        .getBoolean("own"))
                .isTrue();
    }

    @Test
    void aPerfStyleObjectGivesRisingCycleCounts() {
        Probes.assertPerfStyleWrites(recorded, 50);
    }

    @Test
    void callsAreMatchedAndCyclesSampled() {
        Probes.assertMarks(recorded, "bpf.Call", "ucall:libc:lseek64", "arg1", "returnValue");
        Probes.assertMarks(recorded, "bpf.Call", "kcall:shmem_file_llseek", "arg1", "returnValue");
        assertThat(Probes.of(sampled, "hardware:cycles:10000000", "spin")).hasSizeBetween(50, 150);
        assertThat(sampled.texts("bpf.Probe", "osThreadName"))
                .as("the poller is busy too")
                .noneMatch(name -> name.startsWith("bpfjfr"));
    }

    @Test
    void multiplexedCountersAreScaled(@TempDir Path directory) throws Exception {
        // The PMU has 7 counters, and these take 11 on each CPU.
        String options =
                "file=recording.jfr,programs=off,counter.a=cycles,counter.b=cycles,counter.c=cycles,counter.d=cycles"
                        + ",probe=syscall:read,threshold=100ms,counters=a+b+c+cpu-clock"
                        + ",probe=syscall:getpgid,counters=a+b+c+d".repeat(2);

        Guest.ARM64.run(directory, Guest.java(options, "long-read")).quietOutput();

        assertThat(Probes.of(Recorded.read(directory.resolve("recording.jfr")), "syscall:read", "long-read"))
                .isNotEmpty()
                .last()
                .satisfies(read -> Stream.of("a", "b", "c")
                        .forEach(counter -> assertThat(read.getLong(counter))
                                .isCloseTo(read.getLong("cpuClock"), within(read.getLong("cpuClock") / 5))));
    }
}
