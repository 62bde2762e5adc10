package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Guest;
import dev.bpfjfr.it.support.Probes;
import dev.bpfjfr.it.support.Recorded;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Debian's later 6.12 kernels refuse bpf_perf_event_read_value in kprobes. */
class Linux612GuestIT {
    @Test
    void callsHaveCountersAndNothingSurvivesSigkill(@TempDir Path directory) throws Exception {
        String options =
                "file=recording.jfr,probe=kcall:shmem_file_llseek,counters=cpu-clock,probe=ucall:libc:lseek64,counters=cpu-clock";

        Child.Result result =
                Guest.AMD64_6_12.run(directory, """
                mkfifo /tmp/input
                %s </tmp/input >app.out & app=$!
                exec 3>/tmp/input
                until grep -q paused app.out; do kill -0 $app; sleep 1; done
                grep -c shmem_file_llseek /sys/kernel/debug/kprobes/list
                kill -9 $app
                while grep -q . /sys/kernel/debug/kprobes/list; do sleep 1; done
                cat /sys/kernel/tracing/kprobe_events /sys/kernel/tracing/uprobe_events
                """.formatted(Guest.java(options, "marks:10 dump pause")));

        assertThat(result.out()).as(result.err()).isEqualTo("2\n");
        Recorded recorded = Recorded.read(directory.resolve("dump.jfr"));
        Probes.assertMarks(recorded, "bpf.Call", "kcall:shmem_file_llseek", "arg1");
        Probes.assertMarks(recorded, "bpf.Call", "ucall:libc:lseek64", "arg1");
        assertThat(recorded.events("bpf.Call"))
                .allSatisfy(call -> assertThat(call.getLong("cpuClock"))
                        .isBetween(1L, call.getDuration().toNanos() * 21 / 20));
    }
}
