package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.apps.Marks;
import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Bystanders;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Guest;
import dev.bpfjfr.it.support.Probes;
import dev.bpfjfr.it.support.Recorded;
import dev.bpfjfr.it.support.WriteCost;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Kprobes, fentry and changed sysctls. A guest's JVM is slow to start, so one serves all these tests. */
@Tag("guest")
class Amd64GuestIT {
    private static Child.Result result;
    private static Recorded recorded;

    @BeforeAll
    static void record(@TempDir Path directory) throws Exception {
        Files.writeString(
                directory.resolve("fork.c"),
                Files.readString(Built.PERF_STYLE_SOURCE).replace("write_out=sys_write%return", "fork=do_fork"));
        String options = String.join(
                ",",
                // Emulated, loads cost ten times as much, and the agent's own could spend the budget of tracking.
                "file=recording.jfr,programs=complete",
                WriteCost.options("x86_64", "cpu-clock"),
                Built.load("kernel_functions"),
                Built.load("stale_targets"),
                WriteCost.options("x86_64", "cycles,name=pmu"),
                "counter.evt=cpu-clock/period=0x7fffffffffffffff/,load=" + Built.PERF_STYLE_SOURCE
                        + ",maps.per_cpu.event[all]=evt",
                "load=fork.c,maps.per_cpu.event=evt",
                "probe=kprobe:shmem_file_llsee*,probe=kretprobe:shmem_file_llseek,probe=fentry:shmem_file_llseek",
                "probe=kprobe:shmem_file_llseek+5,probe=kcall:shmem_file_llseek,counters=cpu-clock",
                "probe=tracepoint:sched:sched_process_exec,scope=host");
        String loader = Built.LOADER + " " + Built.object("bystander");

        result = Guest.AMD64.run(directory, """
                echo 2 >/proc/sys/kernel/kptr_restrict
                echo 2 >/proc/sys/net/core/bpf_jit_harden
                mkfifo /tmp/input
                %s >app.out </tmp/input & app=$!
                exec 3>/tmp/input
                until grep -q paused app.out; do kill -0 $app; sleep 1; done
                echo >/tmp/other; dd if=/tmp/other bs=1 skip=%d count=0 2>/dev/null || true
                %s 1 3000000
                kill -STOP $app; sleep 1; %s 1 0; kill -CONT $app
                grep -c ' bpf_trace_printk: in ' /sys/kernel/tracing/trace >printed
                cat /sys/kernel/tracing/kprobe_events >kprobe_events
                exec 3>&-
                wait $app
                """.formatted(
                        Guest.java(options, "write:50 marks:10 pause"), Marks.MARK + 77, loader, loader));

        assertThat(result.status()).as(result.err()).isZero();
        assertThat(directory.resolve("kprobe_events")).isEmptyFile();
        assertThat(Integer.parseInt(
                        Files.readString(directory.resolve("printed")).strip()))
                .as("lines left for trace_pipe")
                .isGreaterThanOrEqualTo(50);
        recorded = Recorded.read(directory.resolve("recording.jfr"));
    }

    @Test
    void objectsAttachToKernelFunctions() {
        UserObjectIT.assertHits(recorded, "bpf.kernel_functions.hits", "kprobe", "kretprobe", "ksyscall", "fentry");
        // cpu-clock counts nanoseconds, and is read inside the timed span.
        assertThat(WriteCost.counted(recorded))
                .allMatch(write ->
                        write.getLong("counter_delta") < write.getDuration().toNanos() * 1.05);
    }

    @Test
    void probesAttachToKernelFunctions() {
        Probes.assertMarks(recorded, "bpf.Probe", "kprobe:shmem_file_llseek", "arg1");
        Probes.assertMarks(recorded, "bpf.Probe", "kretprobe:shmem_file_llseek", "returnValue");
        Probes.assertMarks(recorded, "bpf.Probe", "fentry:shmem_file_llseek", "arg1");
        Probes.assertMarks(recorded, "bpf.Call", "kcall:shmem_file_llseek", "arg1", "returnValue");
        assertThat(Probes.of(recorded, "kprobe:shmem_file_llseek+5", "main"))
                .hasSameSizeAs(Probes.of(recorded, "kprobe:shmem_file_llseek", "main"))
                .allMatch(hit -> hit.getLong("arg1") == Long.MIN_VALUE);
        assertThat(recorded.events("bpf.Call"))
                .allMatch(call -> call.getLong("cpuClock") > 0 && call.getLong("arg3") == Long.MIN_VALUE);
    }

    @Test
    void hostScopeSeesOtherProcesses() {
        assertThat(recorded.where("bpf.tracepoint.sched.sched_process_exec", "filename", Built.LOADER.toString()))
                .hasSize(2)
                .allMatch(exec -> exec.getThread() == null
                        && exec.getString("osThreadName").equals("loader"));
    }

    @Test
    void perfStyleSourceRunsUnchangedAndAFailedObjectIsRolledBack() {
        // Had fork.c's first program stayed attached, each write would have printed three lines.
        Probes.assertPerfStyleWrites(recorded, 50);
    }

    @Test
    void missingTargetsAreExplained() {
        assertThat(result.err())
                .contains("no function 'sys_write'", "use ksyscall/write", "Did you mean vfs_write")
                .contains("no function 'do_fork'", "Did you mean kernel_clone?")
                .containsOnlyOnce("counter 'cycles': this machine has no PMU");
    }

    @Test
    void hiddenAddressesStayOutOfTheRecording() {
        List<Integer> ids = result.out()
                .lines()
                .filter(line -> !line.equals("done"))
                .map(Integer::valueOf)
                .toList();
        assertThat(ids).hasSize(2);
        for (int id : ids) {
            RecordedEvent load = recorded.only("bpf.ProgramLoad", "programId", id);
            assertThat(load.getString("programName")).isEqualTo(Bystanders.NAME);
            assertThat(load.getString("programType")).isEqualTo("raw_tracepoint");
            assertThat(recorded.where("bpf.Function", "programId", id))
                    .hasSize(2)
                    .allMatch(function -> function.getLong("size") > 0);
        }
        assertThat(recorded.numbers("bpf.Function", "address")).containsOnly(Long.MIN_VALUE);
        assertThat(recorded.texts("bpf.Function", "code")).containsOnlyNulls();
    }
}
