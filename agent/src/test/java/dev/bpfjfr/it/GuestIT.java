package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Bystanders;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Guest;
import dev.bpfjfr.it.support.Recorded;
import java.nio.file.Path;
import java.util.List;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Kprobes, fentry, a PMU and changed sysctls. A guest's JVM is slow to start, so each does several jobs. */
class GuestIT {
    @TempDir
    Path directory;

    @Test
    void amd64HasKprobesAndHidesAddresses() throws Exception {
        String writes = "load=" + Built.sample("x86_64", "write_cost") + ",var.target_pid=%p,maps.counters.event=";
        String options = String.join(
                ",",
                "file=recording.jfr",
                writes + "cpu-clock",
                Built.load("kernel_functions"),
                Built.load("stale_targets"),
                writes + "cycles,name=pmu");
        String loader = Built.LOADER + " " + Built.object("bystander");

        Child.Result result = Guest.AMD64.run(
                directory, """
                echo 2 >/proc/sys/kernel/kptr_restrict
                echo 2 >/proc/sys/net/core/bpf_jit_harden
                mkfifo /tmp/input
                %s </tmp/input >app.out & app=$!
                exec 3>/tmp/input
                until grep -q paused app.out; do kill -0 $app; sleep 1; done
                %s 1 3000000
                kill -STOP $app; sleep 1; %s 1 0; kill -CONT $app
                exec 3>&-
                wait $app
                cat /sys/kernel/tracing/kprobe_events
                """.formatted(Guest.java(options, "write:50 marks:10 pause"), loader, loader));

        assertThat(result.status()).as(result.err()).isZero();
        assertThat(result.err())
                .contains("no function 'sys_write'", "use ksyscall/write", "Did you mean vfs_write")
                .contains("counter 'cycles': this machine has no PMU");
        Recorded recorded = Recorded.read(directory.resolve("recording.jfr"));
        UserObjectIT.assertHits(recorded, "bpf.kernel_functions.hits", "kprobe", "kretprobe", "ksyscall", "fentry");
        // cpu-clock counts nanoseconds, and is read inside the timed span.
        assertThat(countedWrites(recorded))
                .allMatch(write ->
                        write.getLong("counter_delta") < write.getDuration().toNanos() * 1.05);

        List<String> output =
                result.out().lines().filter(line -> !line.equals("done")).toList();
        assertThat(output).as("two ids, and nothing in kprobe_events").hasSize(2);
        for (int i = 0; i < 2; i++) {
            int id = Integer.parseInt(output.get(i));
            RecordedEvent load = recorded.only("bpf.ProgramLoad", "programId", id);
            assertThat(load.getString("programName")).isEqualTo(Bystanders.NAME);
            assertThat(load.getString("programType")).isEqualTo(i == 0 ? "raw_tracepoint" : null);
            assertThat(recorded.where("bpf.Function", "programId", id))
                    .hasSize(2)
                    .allMatch(function -> function.getLong("size") > 0);
        }
        assertThat(recorded.numbers("bpf.Function", "address")).containsOnly(Long.MIN_VALUE);
        assertThat(recorded.texts("bpf.Function", "code")).containsOnlyNulls();
    }

    @Test
    void arm64CountsRealCycles() throws Exception {
        String options = "file=recording.jfr,load=" + Built.sample("aarch64", "write_cost")
                + ",var.target_pid=%p,maps.counters.event=cycles";

        Guest.ARM64.run(directory, Guest.java(options, "write:50")).quietOutput();

        Recorded recorded = Recorded.read(directory.resolve("recording.jfr"));
        assertThat(countedWrites(recorded))
                .extracting(write -> write.getLong("counter_delta"))
                .allMatch(cycles -> cycles > 1000);
        assertThat(recorded.only("bpf.ProgramLoad", "programName", "write_begins")
                        .getBoolean("own"))
                .isTrue();
    }

    /** Checks the writer's 50 events, and returns those that began and ended on one CPU. */
    private static List<RecordedEvent> countedWrites(Recorded recorded) {
        List<RecordedEvent> writes = recorded.events("bpf.write_cost.writes").stream()
                .filter(write -> "writer".equals(Recorded.threadName(write)))
                .toList();
        assertThat(writes).hasSize(50).allSatisfy(write -> {
            long span = write.getLong("timestamp_ns") - write.getLong("start_ns");
            assertThat(write.getDuration().toNanos()).isPositive().isCloseTo(span, within(span / 50));
        });
        List<RecordedEvent> counted = writes.stream()
                .filter(write -> write.getLong("counter_delta") != Long.MIN_VALUE)
                .toList();
        assertThat(counted).hasSizeGreaterThan(25).allMatch(write -> write.getLong("counter_delta") > 0);
        return counted;
    }
}
