package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Explained;
import dev.bpfjfr.it.support.Guest;
import dev.bpfjfr.it.support.Recorded;
import dev.bpfjfr.it.support.Verdicts;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a JVM with no privilege learns from its own cgroup, of either version. */
@Tag("guest")
class SamplingGuestIT {
    private static final String V2 = """
            group=/sys/fs/cgroup/jvm
            echo +cpu +memory >/sys/fs/cgroup/cgroup.subtree_control
            mkdir $group
            echo 50000 100000 >$group/cpu.max
            squeeze() {
                echo 16M >$group/memory.high
                until grep -qs handle_over_high /proc/$jvm/task/*/wchan; do sleep 0.1; done
                sleep 3
                echo max >$group/memory.high
            }
            """;

    /** The page cache of the files that the JVM has read fills the limit, and is then reclaimed for the new pages. */
    private static final String V1 = """
            group=/tmp/v1/jvm
            mkdir /tmp/v1
            mount -t cgroup -o cpu,memory none /tmp/v1
            mkdir $group
            echo 50000 >$group/cpu.cfs_quota_us
            squeeze() { cat $group/memory.usage_in_bytes >$group/memory.limit_in_bytes; }
            """;

    private static final String RUN = """
            mkfifo /tmp/in /tmp/out
            (echo 0 >$group/cgroup.procs; exec setpriv --bounding-set=-all --no-new-privs JAVA </tmp/in >/tmp/out) & jvm=$!
            exec 3>/tmp/in 4</tmp/out
            read -r paused <&4
            squeeze
            echo >&3
            wait $jvm
            """;

    @ParameterizedTest
    @CsvSource({"2, stalled for memory", "1, hit its memory limit"})
    void aQuotaAndAMemoryLimitGetTheirVerdicts(int version, String ofMemory, @TempDir Path directory) throws Exception {
        String java = Built.SECCOMP + " "
                + Guest.java(
                        "wait=on,file=recording.jfr,method=dev.bpfjfr.it.apps.Workloads#spin",
                        "spin:9000 pause faults:100");

        Child.Result result = Guest.AMD64.run(directory, (version == 2 ? V2 : V1) + RUN.replace("JAVA", java));

        assertThat(result.status()).as(result.err()).isZero();
        assertThat(result.err()).hasLineCount(1).contains("Sampling from /proc");
        Path file = Recorded.read(directory.resolve("recording.jfr")).file();
        Verdicts verdicts = Verdicts.of(directory, file);
        assertThat(verdicts.text("CpuThrottling"))
                .startsWith("WARNING")
                .contains("cgroup /jvm used up its quota of 50.0 ms per 100.0 ms");
        assertThat(verdicts.text("CpuStarvation")).doesNotStartWith("WARNING");
        assertThat(verdicts.text("MemoryReclaim")).contains("cgroup /jvm", ofMemory);
        Explained call = Explained.events(file, "kernel.MethodCall").get(0);
        assertThat((double) Explained.sum(call.parts().stream().filter(part -> part.is("throttle", "/jvm")))
                        / call.nanos())
                .as("%s", call)
                .isBetween(0.4, 0.6);
    }
}
