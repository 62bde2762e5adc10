package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.bpfjfr.it.apps.Storms;
import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Commands;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.Recorded;
import dev.bpfjfr.it.support.Stalled;
import dev.bpfjfr.linux.KernelFiles;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A thread's time goes where it went, also under overload, in a stopped process, and for the kernel's own workers. */
class ThreadTimesIT {
    @TempDir
    Path directory;

    private Jvm jvm(String options) {
        return new Jvm(Jdk.V17, directory).recording("wait=on,programs=off" + options);
    }

    private String report() throws Exception {
        return new Commands(directory)
                .run("report", "recording.jfr")
                .quietOutput()
                .replaceAll("\\s+", " ");
    }

    @ParameterizedTest
    @ValueSource(strings = {"spin", "spin-unread"})
    void eachOfTwoThousandRunnableThreadsAgreesWithItsOwnClock(String storm) throws Exception {
        Recorded recorded = jvm("").main(Storms.class).record(storm, "2000", "5");
        Map<Long, List<RecordedEvent>> periods = recorded.on("worker", "kernel.ThreadSummary").stream()
                .collect(Collectors.groupingBy(period -> period.getThread().getJavaThreadId()));

        assertThat(recorded.on("worker", "test.Planted")).hasSize(2000).allSatisfy(clock -> {
            List<RecordedEvent> own = periods.get(clock.getThread().getJavaThreadId());
            assertThat(own).as("the summaries of " + clock.getThread()).isNotNull();
            long onCpu = clock.getLong("onCpu");
            assertThat(Stalled.total(own, "onCpuTime")).isCloseTo(onCpu, within(Math.max(10_000_000, onCpu / 50)));
            for (int i = 1; i < own.size(); i++) {
                assertThat(Duration.between(
                                        own.get(i - 1).getEndTime(), own.get(i).getStartTime())
                                .abs())
                        .isLessThan(Duration.ofMillis(1));
            }
        });
        assertThat(recorded.events("bpf.DataLoss")).isEmpty();
        assertThat(report()).contains("WARNING CPU Starvation.", "The JVM's own threads, such as worker,");
    }

    @Test
    void everyCallUnderLoadHasItsTimes() throws Exception {
        Recorded recorded = jvm(",method=" + Storms.class.getName() + "#handle,threshold=0")
                .main(Storms.class)
                .record("calls", "16", "2");

        assertThat(recorded.on("worker", "kernel.MethodCall"))
                .hasSizeGreaterThan(1000)
                .allSatisfy(call -> {
                    List<Long> parts = List.of(
                            call.getLong("onCpuTime"), call.getLong("runQueueTime"), call.getLong("blockedTime"));
                    assertThat(parts).allMatch(part -> part >= 0);
                    assertThat(parts.get(0) + parts.get(1) + parts.get(2))
                            .isCloseTo(call.getDuration().toNanos(), withinPercentage(1));
                });
    }

    @Test
    void aStoppedProcessIsNotBlockedInSystemCalls() throws Exception {
        Jvm jvm = jvm("");
        try (Child app = jvm.start("hogs", "pause")) {
            app.awaitLine("paused");
            app.freezeFor(1000);
            app.finish().quietOutput();
        }
        Recorded recorded = jvm.recorded();

        for (String thread : List.of("hog", "main", "VM Thread")) {
            assertThat(recorded.on(thread, "kernel.Stopped")).isNotEmpty().allSatisfy(stop -> {
                assertThat(stop.getString("kind")).isEqualTo("signal");
                assertThat(stop.getDuration().toMillis()).isGreaterThanOrEqualTo(990);
            });
        }
        assertThat(recorded.events("kernel.Blocked"))
                .noneMatch(stall -> stall.getDuration().toMillis() >= 990);
        assertThat(report()).contains("WARNING Process Stopped.", "in 1 stop.", "by a signal");
    }

    @Test
    void theThrottleLosesNoStopOfAProcessWithManyThreads() throws Exception {
        Jvm jvm = jvm(",throttle=20/s");
        try (Child app = jvm.start("pause")) {
            app.awaitLine("paused");
            String status = "/proc/" + app.pid() + "/status";
            for (int i = 0; i < 20; i++) {
                app.freezeFor(40);
                Child.await(() -> KernelFiles.fields(status).get("State").startsWith("S"));
                Thread.sleep(40);
            }
            app.finish().quietOutput();
        }

        assertThat(jvm.recorded().where("kernel.Omitted", "omittedType", "kernel.Stopped"))
                .isNotEmpty();
        assertThat(report()).contains("in 20 stops.");
    }

    @Test
    void anIdleWorkerOfIoUringHasNoStall() throws Exception {
        Recorded recorded =
                jvm(",idle=on").flags("-Dworkload=" + Built.WORKLOAD).record("native", "poll-ring", "nap:100");

        assertThat(recorded.on("nap", "kernel.Blocked")).isNotEmpty();
        assertThat(recorded.texts("kernel.Blocked", "syscall")).doesNotContain("io_uring_setup");
        assertThat(recorded.texts("kernel.Blocked", "osThreadName")).noneMatch(name -> name.startsWith("iou-"));
    }

    @Test
    void aJvmThatOnlyStartsOnOneCpuGetsNoCpuVerdict() throws Exception {
        new Jvm(Jdk.V17, directory).under("taskset", "1").recording("wait=on").record("hello");

        assertThat(report()).containsPattern("OK [^.]*CPU Starvation");
    }
}
