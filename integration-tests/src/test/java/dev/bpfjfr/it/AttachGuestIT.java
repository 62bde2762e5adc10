package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.apps.Stalls;
import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Guest;
import dev.bpfjfr.it.support.Recorded;
import dev.bpfjfr.it.support.Stalled;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Checks that older kernels have the system calls and BPF features that {@code attach} needs. The budget is lifted for the
 * reason given at {@link Guest#STALLS_WITH_STACKS}.
 */
@Tag("guest")
class AttachGuestIT {
    @ParameterizedTest
    @MethodSource("dev.bpfjfr.it.StallsGuestIT#kernels")
    void attachServesAJvmWithoutCapabilities(Guest guest, @TempDir Path directory) throws Exception {
        String java = "java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC";
        guest.run(directory, """
                mkfifo /tmp/input
                setpriv --bounding-set=-all %1$s -Dfifo.millis=3000 -cp %2$s %3$s pause fifo >app.out </tmp/input & app=$!
                exec 3>/tmp/input
                until grep -q paused app.out; do kill -0 $app; sleep 1; done
                %1$s -jar %4$s attach $app file=recording.jfr,throttle=off >attach.out 3>&- & attach=$!
                until grep -q Attached attach.out; do kill -0 $attach; sleep 1; done
                exec 3>&-
                wait $app
                wait $attach
                """.formatted(java, Built.TEST_CLASSES, Stalls.class.getName(), Built.JAR))
                .quietOutput();

        Stalled run = new Stalled(Recorded.read(directory.resolve("recording.jfr")));
        assertThat(run.waits("fifo", "openat", "fifo_open", "openFifo")).hasSize(1);
        assertThat(run.recorded().texts("bpf.Program", "programName")).contains("bpfjfr_sched_switch");
    }
}
