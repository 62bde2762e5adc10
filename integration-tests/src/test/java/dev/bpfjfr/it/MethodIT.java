package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.bpfjfr.it.apps.Calls;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.Recorded;
import dev.bpfjfr.it.support.Stalled;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code method=}. */
class MethodIT {
    private static final String CALLS = Calls.class.getName();
    private static final Map<Jdk, Recorded> RUNS = new EnumMap<>(Jdk.class);

    @BeforeAll
    static void record(@TempDir Path base) throws Exception {
        String options = "method=" + CALLS
                + "#handle*,threshold=10ms,counters=cpu-clock,method=*.Calls#quick*,threshold=10s,method=*$Plugin#run"
                + ",method=java.util.concurrent.Semaphore#tryAcquire,threshold=10ms,method=java.util.concurrent.ConcurrentHashMap#get,threshold=1h"
                + ",probe=tracepoint:raw_syscalls:sys_enter";
        for (Jdk jdk : Jdk.values()) {
            Jvm jvm = new Jvm(jdk, Files.createDirectory(base.resolve(jdk.name())))
                    .main(Calls.class)
                    .recording("programs=off," + options);
            String last = jdk == Jdk.V25 ? "virtual" : "jdk";
            assertThat(jvm.run("mixed", "nested", "throws", "overflows", "quick", "isolated", "jdk", last)
                            .quietOutput())
                    .isEqualTo("caught the same: true\n");
            RUNS.put(jdk, jvm.recorded());
        }
    }

    private static List<RecordedEvent> calls(Jdk jdk, String thread) {
        return RUNS.get(jdk).on(thread, "kernel.MethodCall");
    }

    @Tag("smoke")
    @ParameterizedTest
    @EnumSource
    void aCallIsSplitIntoRunningQueueingAndSleeping(Jdk jdk) {
        RecordedEvent truth = RUNS.get(jdk).on("mixed", "test.Planted").get(0);

        assertThat(calls(jdk, "mixed")).singleElement().satisfies(call -> {
            assertThat(call.getString("method")).isEqualTo(CALLS + "#handleMixed");
            assertThat(call.getStackTrace().getFrames().get(0).getMethod().getName())
                    .isEqualTo("handleMixed");
            assertThat(call.getString("osThreadName")).isEqualTo("mixed");
            assertThat(call.getLong("onCpuTime"))
                    .isGreaterThan(20_000_000)
                    .isCloseTo(call.getLong("cpuClock"), withinPercentage(20));
            assertThat(call.getLong("runQueueTime"))
                    .isBetween(call.getLong("onCpuTime"), truth.getLong("queued") * 21 / 20);
            assertThat(call.getLong("blockedTime")).isGreaterThan(95_000_000);
        });
        assertThat(RUNS.get(jdk).events("kernel.MethodCall"))
                .filteredOn(call -> !call.getThread().getJavaName().equals("request-7")
                        && !call.getThread().getJavaName().isEmpty())
                .allSatisfy(call -> assertThat(
                                call.getLong("onCpuTime") + call.getLong("runQueueTime") + call.getLong("blockedTime"))
                        .isCloseTo(call.getDuration().toNanos(), withinPercentage(2)));
    }

    @ParameterizedTest
    @EnumSource
    void callsNestAndSurviveExceptions(Jdk jdk) {
        List<RecordedEvent> nested = calls(jdk, "nested");

        assertThat(nested).hasSize(3);
        for (int depth = 0; depth < 3; depth++) {
            assertThat(nested.get(depth).getLong("blockedTime")).isGreaterThan((3 - depth) * 25_000_000L);
        }
        assertThat(calls(jdk, "throws"))
                .extracting(call -> call.getString("method"))
                .containsExactly(CALLS + "#handleFailure");
        assertThat(calls(jdk, "overflows"))
                .extracting(call -> call.getString("method"))
                .containsExactly(CALLS + "#handleNested");
    }

    @ParameterizedTest
    @EnumSource
    void anyClassLoaderWillDo(Jdk jdk) {
        assertThat(calls(jdk, "isolated")).singleElement().satisfies(call -> {
            assertThat(call.getString("method")).isEqualTo(CALLS + "$Plugin#run");
            assertThat(call.getLong("cpuClock")).isEqualTo(Long.MIN_VALUE);
        });
        assertThat(calls(jdk, "jdk"))
                .extracting(call -> call.getString("method"))
                .contains("java.util.concurrent.Semaphore#tryAcquire");
    }

    @ParameterizedTest
    @EnumSource
    void aMillionQuickCallsAllocateNothingAndMakeNoSystemCall(Jdk jdk) {
        Recorded recorded = RUNS.get(jdk);
        RecordedEvent loop = recorded.on("quick", "test.Planted").get(0);
        String syscalls = "bpf.tracepoint.raw_syscalls.sys_enter";

        assertThat(calls(jdk, "quick")).isEmpty();
        // The measurement itself causes a little of both, and so does waking the JIT compiler.
        assertThat(loop.getLong("allocated")).isLessThan(10_000);
        assertThat(recorded.on("quick", syscalls)).isNotEmpty();
        assertThat(new Stalled(recorded).during(loop, syscalls)).hasSizeLessThan(500);
    }

    @Test
    void aVirtualThreadGetsTimesButNoCounters() {
        assertThat(calls(Jdk.V25, "request-7")).isNotEmpty().allSatisfy(call -> {
            assertThat(call.getDuration("blockedTime").toMillis()).isGreaterThanOrEqualTo(29);
            assertThat(call.getLong("cpuClock")).isEqualTo(Long.MIN_VALUE);
        });
    }

    @Test
    void aClassThatIsLoadedAlreadyIsInstrumentedAndMistakesAreTold(@TempDir Path directory) throws Exception {
        Jvm jvm = new Jvm(Jdk.V17, directory)
                .main(Calls.class)
                .recording("stalls=off,programs=off,method=java.util.HashMap#put,method=java.lang.String#trim,method="
                        + CALLS + "#handleNestd");

        Child.Result result = jvm.run("nested");

        assertThat(result.status()).isZero();
        assertThat(result.err().lines()).hasSize(2);
        assertThat(result.err())
                .contains(
                        "Cannot instrument java.lang.String#trim",
                        "Cannot instrument " + CALLS + "#handleNestd",
                        "handleNested");
        assertThat(jvm.recorded().on("main", "kernel.MethodCall"))
                .allMatch(call -> call.getString("method").equals("java.util.HashMap#put"))
                .anyMatch(call -> call.getLong("onCpuTime") > 0);
    }
}
