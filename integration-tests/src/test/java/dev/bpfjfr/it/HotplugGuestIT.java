package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.apps.Marks;
import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Bystanders;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Guest;
import dev.bpfjfr.it.support.Recorded;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** CPUs that are missing at the start, and that go and come back. The guest has no tracefs mounted either. */
@Tag("guest")
class HotplugGuestIT {
    private static final List<Long> CPUS = List.of(0L, 1L, 2L, 3L);

    private static Child.Result result;
    private static Recorded recorded;

    @BeforeAll
    static void record(@TempDir Path directory) throws Exception {
        // By the host's clock, a few loads can spend the CPU budget that tracking has by default.
        String options = String.join(
                ",",
                "file=recording.jfr,stalls=off,programs=complete",
                Built.load("marks"),
                Built.load("settings") + ",maps.counters.event=cpu-clock",
                "probe=kcall:shmem_file_llseek,counters=cpu-clock,probe=software:page-faults:1000000");
        // The main thread makes mark N on CPU N. The first change is found by polling, the second by a dump.
        String steps =
                "pause dump" + CPUS.stream().map(cpu -> " pause mark:" + cpu).collect(Collectors.joining());
        result = Guest.AMD64.run(directory, CPUS.size(), """
                umount /sys/kernel/tracing /sys/kernel/debug
                online() { echo $2 >/sys/devices/system/cpu/cpu$1/online; }
                paused() { read line <&4; }
                rings() { grep -c perf_event /proc/$app/maps; }
                online 1 0
                mkfifo /tmp/input /tmp/output
                taskset -c 0 %s </tmp/input >/tmp/output & app=$!
                exec 3>/tmp/input 4</tmp/output
                paused
                before=$(rings)
                online 1 1
                until [ $(rings) = $((before * 4 / 3)) ]; do kill -0 $app; sleep 0.2; done
                online 2 0; online 2 1
                echo >&3
                main=$(grep -slx java /proc/$app/task/*/comm | cut -d/ -f5 | grep -vx $app)
                for cpu in 0 1 2 3; do
                    paused
                    taskset -pc $cpu $main >/dev/null
                    taskset -c $cpu %s %s 1 0
                    echo >&3
                done
                wait $app
                """.formatted(
                        Guest.java(options, steps), Built.LOADER, Built.object("bystander")));
        result.quietOutput();
        recorded = Recorded.read(directory.resolve("recording.jfr"));
    }

    @Test
    void aLoadOnEachCpuIsRecorded() {
        assertThat(result.out().lines().filter(line -> !line.equals("done")).map(Integer::valueOf))
                .hasSameSizeAs(CPUS)
                .allSatisfy(id -> assertThat(recorded.only("bpf.ProgramLoad", "programId", id)
                                .getString("programName"))
                        .isEqualTo(Bystanders.NAME));
    }

    @Test
    void perfBuffersAndCountersWorkOnEachCpu() {
        assertThat(recorded.numbers("bpf.marks.samples", "number")).isEqualTo(CPUS);
        assertThat(recorded.numbers("bpf.settings.echos", "counter"))
                .hasSameSizeAs(CPUS)
                .allMatch(count -> count > 0);
        assertThat(recorded.on("main", "bpf.Call"))
                .filteredOn(call -> call.getLong("arg1") >= Marks.MARK)
                .hasSameSizeAs(CPUS)
                .allMatch(call -> call.getLong("cpuClock") > 0);
    }

    @Test
    void eachFeatureReportsTheIntervalsThatItMissed() {
        List<RecordedEvent> gaps = recorded.events("bpf.DataLoss").stream()
                .filter(loss -> loss.getString("source").contains(" on CPU "))
                .toList();

        assertThat(gaps)
                .allMatch(gap -> gap.getLong("count") == Long.MIN_VALUE
                        && gap.getDuration().toNanos() > 1000);
        assertThat(gaps)
                .extracting(gap -> gap.getString("source"))
                .contains(
                        "programs on CPU 1",
                        "programs on CPU 2",
                        "load=" + Built.object("marks") + " on CPU 2",
                        "load=" + Built.object("settings") + " on CPU 2",
                        "probe=software:page-faults:1000000 on CPU 2")
                .allMatch(source -> source.matches(".* on CPU [12]"));
    }
}
