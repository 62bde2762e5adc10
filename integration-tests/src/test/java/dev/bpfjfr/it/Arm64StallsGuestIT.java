package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.apps.Stalls;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Guest;
import dev.bpfjfr.it.support.Recorded;
import dev.bpfjfr.it.support.Stalled;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Stalls on arm64, whose registers differ, and which has a perf event in place of a tracepoint for page faults. */
@Tag("guest")
class Arm64StallsGuestIT {
    static Stream<Guest> kernels() {
        return Arrays.stream(System.getProperty("kernels", "6.1").split(",")).map(kernel -> new Guest("arm64", kernel));
    }

    private static String java(String options, String steps) {
        return Guest.java(options, Stalls.class, steps).replaceFirst("java ", "java -Dfifo.millis=5000 ");
    }

    @ParameterizedTest
    @MethodSource("kernels")
    void stallsAreFoundAndOutliveARefusedPerfEvent(Guest guest, @TempDir Path directory) throws Exception {
        Child.Result result = guest.run(
                directory,
                java("file=all.jfr," + Guest.STALLS_WITH_STACKS, "fifo remote-fault")
                        + "\necho 3 >/proc/sys/kernel/perf_event_paranoid\n"
                        + "/usr/bin/setpriv --bounding-set=-sys_admin "
                        + java("file=paranoid.jfr,wait=on,programs=off", "fifo"));
        assertThat(result.status()).as(result.err()).isZero();

        Stalled all = new Stalled(Recorded.read(directory.resolve("all.jfr")));
        all.waits("fifo", "openat", "fifo_open", "openFifo");
        RecordedEvent scan = all.planted("remote-fault").get(0);
        assertThat(all.during(scan, "kernel.PageFault"))
                .anyMatch(fault -> scan.getString("target").equals(fault.getString("path")));
        all.assertNoOverlap();

        Stalled paranoid = new Stalled(Recorded.read(directory.resolve("paranoid.jfr")));
        assertThat(paranoid.planted("fifo"))
                .allSatisfy(wait -> assertThat(paranoid.during(wait, "kernel.Blocked"))
                        .anyMatch(stall -> wait.getString("target").equals(stall.getString("target"))));
        assertThat(paranoid.recorded().feature("stalls").getString("reason"))
                .startsWith("Cannot tell page faults from other sleeps");
    }
}
