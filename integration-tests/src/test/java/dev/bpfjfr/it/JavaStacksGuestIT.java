package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.apps.KnownStacks;
import dev.bpfjfr.it.support.Guest;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.KnownStack;
import dev.bpfjfr.it.support.Recorded;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Stacks where the host cannot show them: under a CPU quota, on kernels that need a kprobe for stalls, and on arm64. */
@Tag("guest")
class JavaStacksGuestIT {
    /** The whole JVM is under the quota, the agent included, as in a container. */
    private static final String UNDER_QUOTA = """
            echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
            mkdir -p /sys/fs/cgroup/jvm
            echo max >/sys/fs/cgroup/jvm/cpu.max
            rm -f /tmp/in /tmp/out
            mkfifo /tmp/in /tmp/out
            (echo 0 >/sys/fs/cgroup/jvm/cgroup.procs; exec JAVA </tmp/in >/tmp/out) & jvm=$!
            exec 3>/tmp/in 4</tmp/out
            read -r paused <&4
            echo 8000 30000 >/sys/fs/cgroup/jvm/cpu.max
            echo >&3
            read -r paused <&4
            echo max >/sys/fs/cgroup/jvm/cpu.max
            echo >&3
            wait $jvm
            """;

    @TempDir
    Path directory;

    static Stream<Guest> kernels() {
        return Arrays.stream(System.getProperty("kernels", "6.1").split(",")).map(kernel -> new Guest("amd64", kernel));
    }

    @ParameterizedTest
    @MethodSource("kernels")
    void stallsUnderAQuotaHaveTheirStacks(Guest guest) throws Exception {
        StringBuilder script = new StringBuilder();
        for (Jdk jdk : Jdk.values()) {
            String java = Guest.java(
                    "file=" + jdk + ".jfr,wait=on,programs=off,requests=off,throttle=off",
                    KnownStacks.class,
                    "computes:2 pause long-computes:24 pause");
            script.append(UNDER_QUOTA.replace("JAVA", java.replaceFirst("java", jdk.tool("java"))));
        }

        guest.run(directory, script.toString()).quietOutput();

        for (Jdk jdk : Jdk.values()) {
            Recorded recorded = Recorded.read(directory.resolve(jdk + ".jfr"));
            List<KnownStack> stalls =
                    KnownStack.during(recorded, "long-computes", recorded.on("known", "kernel.CpuThrottle"));
            assertThat(stalls).hasSizeGreaterThan(100);
            KnownStack.assertNearlyAll(jdk + " under a quota", stalls, KnownStack::isRightBelowTop);
        }
    }

    @ParameterizedTest
    @MethodSource("dev.bpfjfr.it.Arm64StallsGuestIT#kernels")
    void onArm64CyclesLandInTheMethodThatBurnsThem(Guest guest) throws Exception {
        String cycles = "hardware:cycles:2000000";
        String java = Guest.java(
                        "file=recording.jfr,wait=on,programs=off,requests=off,throttle=off,probe=syscall:lseek,probe="
                                + cycles,
                        KnownStacks.class,
                        "calls:10 stalls:3 computes:10 warm:3000 long-computes:3 calls:20 stalls:3")
                .replace("-XX:TieredStopAtLevel=1", "");

        guest.run(directory, java).quietOutput();

        Recorded recorded = Recorded.read(directory.resolve("recording.jfr"));
        KnownStack.assertExact(
                "arm64 calls",
                KnownStack.ofSeeks(recorded, recorded.events("bpf.Call"), "arg1"),
                "RandomAccessFile.seek0");
        KnownStack.assertExact(
                "arm64 stalls",
                KnownStack.during(recorded, "stalls", recorded.on("known", "kernel.Blocked")),
                "RandomAccessFile.write");
        List<RecordedEvent> events = recorded.on("known", "bpf.Probe");
        List<KnownStack> samples = Stream.of("computes", "long-computes")
                .flatMap(kind -> KnownStack.during(recorded, kind, events).stream())
                .toList();
        KnownStack.assertNearlyAll(
                "arm64 cycles",
                samples,
                sample -> sample.isRightBelowTop()
                        && String.join("\n", sample.frames()).contains("Ladder."));
    }
}
