package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Bystanders;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Commands;
import dev.bpfjfr.it.support.Guest;
import dev.bpfjfr.it.support.Probes;
import dev.bpfjfr.it.support.Recorded;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A newer kernel, which has fentry and whose later Debian builds refuse bpf_perf_event_read_value in kprobes. */
@Tag("guest")
class Linux612GuestIT {
    /** The agent would fall back without a word. Only in the fallback is count_wait a function of its own. */
    @ParameterizedTest
    @ValueSource(strings = {"amd64", "arm64"})
    void theStallProgramsWithDirectAccessLoad(String architecture, @TempDir Path directory) throws Exception {
        Child.Result result = new Guest(architecture, "6.12")
                .run(directory, """
            mkfifo /tmp/input
            %s >app.out </tmp/input & app=$!
            exec 3>/tmp/input
            until grep -q paused app.out; do kill -0 $app; sleep 1; done
            grep -w bpf /proc/kallsyms
            exec 3>&-
            wait $app
            """.formatted(Guest.java("file=recording.jfr,wait=on,programs=off", "pause")));

        assertThat(result.quietOutput()).contains("_send_or_omit").doesNotContain("_count_wait");
    }

    @Test
    void byDefaultNoProgramGoesUnseenAndCostNeedsNoAddresses(@TempDir Path directory) throws Exception {
        // The planter is there before the JVM, so it has to be told the pid that the JVM is going to have.
        Child.Result result = Guest.AMD64_6_12.run(directory, """
                echo 2 >/proc/sys/kernel/kptr_restrict
                mkfifo /tmp/go /tmp/input /tmp/planter
                (cat /tmp/go; exec %s >app.out </tmp/input) & app=$!
                %s %s $app </tmp/planter >planter.out &
                exec 4>/tmp/planter
                until grep -q attached planter.out; do sleep 1; done
                : >/tmp/go
                exec 3>/tmp/input
                until grep -q paused app.out; do kill -0 $app; sleep 1; done
                %s %s 3000 0
                exec 3>&-
                wait $app
                """.formatted(
                        Guest.java("file=recording.jfr,wait=on,cost=on,stalls=off", "marks:10000 pause"),
                        Built.PLANTER,
                        Built.object("planted"),
                        Built.LOADER,
                        Built.object("bystander")));

        Recorded recorded = Recorded.read(directory.resolve("recording.jfr"));
        Bystanders.assertComplete(
                recorded,
                result.quietOutput()
                        .lines()
                        .filter(line -> !line.equals("done"))
                        .map(Integer::valueOf)
                        .toList(),
                3000);
        assertThat(recorded.texts("bpf.Program", "attachments"))
                .contains(
                        "[{\"kind\":\"fentry\",\"target\":\"perf_event_bpf_event\"}]",
                        "[{\"kind\":\"tracepoint\",\"target\":\"sys_exit_lseek\"}]")
                .noneMatch(attachments -> String.valueOf(attachments).contains("\"sys_exit\""));
        assertThat(recorded.numbers("bpf.Function", "address")).containsOnly(Long.MIN_VALUE);
        Commands commands = new Commands(directory);
        assertThat(commands.shareOfHotLines(recorded.file())).isGreaterThan(0.8);
        assertThat(commands.run("annotate", "--asm", recorded.file(), "costly").err())
                .contains("kptr_restrict");
    }

    @Test
    void callsHaveCountersAndNothingSurvivesSigkill(@TempDir Path directory) throws Exception {
        String options =
                "file=recording.jfr,probe=kcall:shmem_file_llseek,counters=cpu-clock,probe=ucall:libc:lseek64,counters=cpu-clock";

        Child.Result result =
                Guest.AMD64_6_12.run(directory, """
                mkfifo /tmp/input
                %s >app.out </tmp/input & app=$!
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
