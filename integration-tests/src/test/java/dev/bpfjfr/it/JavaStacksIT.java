package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.apps.KnownStacks;
import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Commands;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.KnownStack;
import dev.bpfjfr.it.support.Recorded;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.openjdk.jmc.common.item.ItemFilters;
import org.openjdk.jmc.flightrecorder.JfrAttributes;

/** The stacks that the kernel copies, against those that Java itself gives for the same instant. */
class JavaStacksIT {
    private static final String QUIET = "wait=on,programs=off,requests=off,";
    private static final String SEEK = "RandomAccessFile.seek0";
    private static final String SAMPLES = "profile:hz:499";

    /** Interpreted frames first, then those of both compilers. */
    private static final String[] CALLS = {"calls:100", "warm:20000", "calls:300"};

    @TempDir
    Path directory;

    private Jvm jvm(Jdk jdk) {
        return new Jvm(jdk, directory).main(KnownStacks.class);
    }

    private static List<RecordedEvent> ofWorkload(List<RecordedEvent> events) {
        return events.stream()
                .filter(event -> String.valueOf(event.getString("osThreadName")).matches("known|ForkJoinPool.*"))
                // A second carrier may be running the scheduler's own code meanwhile.
                .filter(event -> !String.valueOf(event.getString("javaStack")).contains("ForkJoinWorkerThread.run"))
                .toList();
    }

    @ParameterizedTest
    @CsvSource({"V17,javaagent", "V25,javaagent", "V25,attach"})
    @Tag("smoke")
    void everyKindOfProbeHasTheExactStack(Jdk jdk, String way) throws Exception {
        Recorded recorded = jvm(jdk).by(way)
                .recording((way.equals("attach") ? "programs=off," : QUIET)
                        + "probe=syscall:lseek,probe=tracepoint:syscalls:sys_enter_lseek,probe=uprobe:libc:lseek64")
                .record(CALLS);

        Map.of("bpf.Call", "arg1", "bpf.tracepoint.syscalls.sys_enter_lseek", "offset", "bpf.Probe", "arg1")
                .forEach((type, field) -> {
                    List<KnownStack> seeks = KnownStack.ofSeeks(recorded, recorded.events(type), field);
                    assertThat(seeks).hasSize(400);
                    KnownStack.assertExact(jdk + " " + type, seeks, SEEK);
                });
    }

    @ParameterizedTest
    @EnumSource
    void aUsersRecordsGetTheirStacksFromOneCall(Jdk jdk) throws Exception {
        Recorded recorded =
                jvm(jdk).recording(QUIET + Built.load("stacks") + ",stack=on").record("calls:200");

        for (String type : List.of("bpf.stacks.seeks", "bpf.stacks.samples")) {
            KnownStack.assertExact(
                    jdk + " " + type, KnownStack.ofSeeks(recorded, recorded.events(type), "offset"), SEEK);
        }
        assertThat(recorded.events("bpf.stacks.rivals")).hasSize(200).allSatisfy(rival -> {
            assertThat(rival.getLong("javaStack")).isEqualTo(7);
            assertThat(rival.getString("callers")).contains(SEEK);
        });
        assertThat(recorded.texts("bpf.MapEntry", "map")).noneMatch(map -> map.startsWith("bpfjfr"));
    }

    @Test
    void stackOffAppliesToTheLastProbeOrObjectAlone() throws Exception {
        Recorded recorded = jvm(Jdk.V17)
                .recording(QUIET + "probe=syscall:lseek,stack=off,probe=uprobe:libc:lseek64," + Built.load("stacks")
                        + ",stack=off")
                .record("calls:20");

        assertThat(recorded.texts("bpf.Call", "javaStack"))
                .hasSizeGreaterThanOrEqualTo(20)
                .containsOnlyNulls();
        assertThat(recorded.texts("bpf.stacks.seeks", "javaStack")).hasSize(20).containsOnlyNulls();
        KnownStack.assertExact(
                "beside stack=off", KnownStack.ofSeeks(recorded, recorded.events("bpf.Probe"), "arg1"), SEEK);
    }

    @Test
    void autoKeepsToItsRateAndOnDoesNot() throws Exception {
        Recorded recorded = jvm(Jdk.V17)
                .recording(QUIET + "probe=syscall:lseek,probe=tracepoint:syscalls:sys_enter_lseek,stack=on")
                .record("warm:20000", "flood:3000");

        List<RecordedEvent> auto = recorded.where("bpf.Call", "arg1", KnownStacks.MARK);
        double seconds = Duration.between(
                                auto.get(0).getStartTime(),
                                auto.get(auto.size() - 1).getStartTime())
                        .toMillis()
                / 1e3;
        assertThat(auto.stream()
                        .filter(call -> call.getString("javaStack") != null)
                        .count())
                .as("of %d", auto.size())
                .isBetween(Math.min(auto.size(), (long) (1000 * seconds)), (long) (2500 + 1250 * seconds) + 50);
        List<RecordedEvent> on = recorded.where("bpf.tracepoint.syscalls.sys_enter_lseek", "offset", KnownStacks.MARK);
        assertThat(on.stream()
                        .filter(call -> call.getString("javaStack") == null)
                        .count())
                .as("those without a stack are counted")
                .isEqualTo(recorded.lost("Java stacks of tracepoint:syscalls:sys_enter_lseek"));
    }

    @ParameterizedTest
    @EnumSource
    void samplesAreRightBelowTheirTopFrame(Jdk jdk) throws Exception {
        Recorded recorded = jvm(jdk).recording(QUIET + "probe=" + SAMPLES + ",probe=software:page-faults:1")
                .record("computes:40", "warm:20000", "computes:60", "faults:20", "seeks:10");

        assertSamples(jdk.toString(), recorded);
        assertJoinedInJmc(recorded);
        List<KnownStack> faults = KnownStack.during(
                recorded, "faults", ofWorkload(recorded.where("bpf.Probe", "probe", "software:page-faults:1")));
        assertThat(faults)
                .filteredOn(fault -> fault.isExactBelow("KnownStacks.touch"))
                .isNotEmpty();
        assertThat(recorded.where("bpf.Probe", "probe", SAMPLES))
                .as("kernel frames on top")
                .anyMatch(sample -> sample.getString("javaStack") != null
                        && String.valueOf(sample.getString("kernelStack")).contains("syscall"));
    }

    /** The plugin is on the tests' class path. */
    private static void assertJoinedInJmc(Recorded recorded) {
        List<List<String>> traces = recorded.jmc().apply(ItemFilters.type("bpf.Probe")).stream()
                .flatMap(items ->
                        items.stream().map(JfrAttributes.EVENT_STACKTRACE.getAccessor(items.getType())::getMember))
                .filter(Objects::nonNull)
                .map(trace -> trace.getFrames().stream()
                        .map(frame -> frame.getMethod().getType().getTypeName())
                        .toList())
                .toList();
        assertThat(traces).anyMatch(types -> types.get(0).equals("kernel") && types.contains("Deep"));
    }

    private static void assertSamples(String what, Recorded recorded) {
        List<KnownStack> samples =
                KnownStack.during(recorded, "computes", ofWorkload(recorded.where("bpf.Probe", "probe", SAMPLES)));
        KnownStack.assertNearlyAll(what + " samples", samples, KnownStack::isRightBelowTop);
    }

    @ParameterizedTest
    @EnumSource
    void stallsWakersAndShortWaitsHaveTheExactStack(Jdk jdk) throws Exception {
        Recorded recorded = jvm(jdk).recording(QUIET + "throttle=off")
                .record("stalls:40", "wakes:10", "warm:20000", "stalls:60", "wakes:10", "short-waits:200");

        KnownStack.assertExact(jdk + " stalls", stalls(recorded), "RandomAccessFile.write");
        KnownStack.assertExact(
                jdk + " short waits",
                KnownStack.during(recorded, "short-waits", recorded.on("known", "kernel.WaitSample")),
                "KnownStacks.queryOften");
        List<RecordedEvent> known = recorded.where("test.KnownStack", "kind", "wakes");
        List<Integer> waiters = recorded.on("waiter", "test.Request").stream()
                .map(request -> (int) request.getThread().getOSThreadId())
                .toList();
        KnownStack.assertExact(
                jdk + " wakers",
                IntStream.range(0, 20)
                        .mapToObj(i -> KnownStack.of(
                                recorded.only("kernel.Wakeup", "wokenOsThreadId", waiters.get(i)), known.get(i)))
                        .toList(),
                "KnownStacks.release");
        assertThat(recorded.all())
                .as("no thread polls")
                .noneMatch(event -> String.valueOf(Recorded.threadName(event)).startsWith("bpfjfr-stacks"));
    }

    @ParameterizedTest
    @EnumSource
    void aThreadThatLeavesAMonitorInCodeOfC1HasItsCallers(Jdk jdk) throws Exception {
        Recorded recorded = jvm(jdk).flags("-XX:TieredStopAtLevel=1")
                .recording(QUIET + "throttle=off")
                .record("unlocks:10");

        List<RecordedEvent> known = recorded.where("test.KnownStack", "kind", "unlocks");
        List<KnownStack> unlocks = new ArrayList<>();
        List<RecordedEvent> waits = recorded.on("waiter", "test.Request");
        for (int i = 0; i < waits.size(); i++) {
            // HotSpot also has a waiter wake up by itself now and then, so a few are not asleep for long when it
            // matters.
            for (RecordedEvent wakeup : recorded.where("kernel.Wakeup", "wokenOsThreadId", (int)
                    waits.get(i).getThread().getOSThreadId())) {
                if (wakeup.getStartTime().isAfter(waits.get(i).getStartTime())) {
                    unlocks.add(KnownStack.of(wakeup, known.get(i)));
                }
            }
        }
        KnownStack.assertExact(jdk + " unlocks", unlocks, "KnownStacks.whileLocked");
    }

    @Test
    void explainNamesTheCallerOfShortWaits() throws Exception {
        // On a busy machine, one of them would pass the default threshold and be a stall.
        assertThat(explained("stalls=10s,", "short-waits:200"))
                .containsPattern("in \\d+ waits for [^~]*, usually in Peer.ask:\\d+");
    }

    @Test
    void explainNamesWhereAWakerWas() throws Exception {
        assertThat(explained("", "wakes:1")).containsPattern("woken from KnownStacks.release:\\d+");
    }

    private String explained(String options, String step) throws Exception {
        // Without JFR's own samples and events, so that these stacks are the only ones.
        jvm(Jdk.V17)
                .flags("-Xlog:jfr+startup=off", "-XX:StartFlightRecording:filename=recording.jfr,settings=none")
                .agent(options + "wait=on,programs=off")
                .run(step)
                .quietOutput();

        return new Commands(directory)
                .run("explain", directory.resolve("recording.jfr"), "test.Request")
                .quietOutput()
                .replaceAll("\\s+", " ");
    }

    @ParameterizedTest
    @EnumSource
    void aSampleInABpfProgramHasTheStackOfTheCallThatRanIt(Jdk jdk) throws Exception {
        Recorded recorded = jvm(jdk).recording("wait=on,cost=on,stalls=off,probe=syscall:lseek,stack=off,threshold=1s")
                .record("seeks:10", "warm:20000", "seeks:20");

        List<KnownStack> samples = KnownStack.during(
                recorded,
                "seeks",
                recorded.on("known", "bpf.ProgramSample").stream()
                        .filter(sample -> sample.getString("kernelStack").contains("syscall"))
                        .toList());
        assertThat(KnownStack.assertShare(jdk + " program samples", samples, 95, sample -> sample.isExactBelow(SEEK)))
                .isEmpty();
    }

    private static List<KnownStack> stalls(Recorded recorded) {
        return KnownStack.during(recorded, "stalls", ofWorkload(recorded.events("kernel.Blocked")));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "-XX:+UseG1GC",
                "-XX:+UseParallelGC -XX:-UseCompressedOops",
                "-XX:+UseSerialGC -XX:+UseCompactObjectHeaders"
            })
    void aMountedVirtualThreadHasItsFramesFromTheHeapToo(String flags) throws Exception {
        Recorded recorded = jvm(Jdk.V25)
                .flags("-XX:+IgnoreUnrecognizedVMOptions")
                .flags(flags.split(" "))
                .recording(QUIET + "throttle=off,probe=syscall:lseek,probe=" + SAMPLES)
                .record(
                        "virtual",
                        "calls:100",
                        "stalls:10",
                        "computes:20",
                        "warm:20000",
                        "calls:200",
                        "stalls:20",
                        "computes:30");

        KnownStack.assertExact(
                flags + " calls", KnownStack.ofSeeks(recorded, recorded.events("bpf.Call"), "arg1"), SEEK);
        KnownStack.assertExact(flags + " stalls", stalls(recorded), "RandomAccessFile.write");
        assertThat(stalls(recorded))
                .allMatch(stall -> stall.event().getString("virtualThread").matches("known-\u03bb #\\d+"));
        assertSamples(flags, recorded);
    }

    @Test
    void withACollectorThatMovesChunksStallsOfVirtualThreadsAreAskedFor() throws Exception {
        Recorded recorded = jvm(Jdk.V25)
                .flags("-XX:+UseZGC")
                .recording(QUIET + "throttle=off,probe=syscall:lseek")
                .record("calls:100", "virtual", "stalls:20");

        KnownStack.assertExact("ZGC", KnownStack.ofSeeks(recorded, recorded.events("bpf.Call"), "arg1"), SEEK);
        assertThat(stalls(recorded))
                .filteredOn(stall -> stall.event().getString("virtualThread") != null)
                .isNotEmpty()
                .allMatch(stall -> stall.frames().size() == 64 && stall.isRightAsFarAsItGoes());
    }

    @ParameterizedTest
    @EnumSource
    void aJvmThatFailsTheCheckFallsBack(Jdk jdk) throws Exception {
        Jvm jvm = jvm(jdk).flags("-XX:-UsePerfData").recording(QUIET + "throttle=off,probe=syscall:lseek,stack=on");

        assertThat(jvm.run("calls:10", "stalls:20").err()).contains("-XX:-UsePerfData");

        Recorded recorded = jvm.recorded();
        assertThat(recorded.feature("copied-stacks").getBoolean("active")).isFalse();
        assertThat(recorded.texts("bpf.Call", "javaStack")).isNotEmpty().containsOnlyNulls();
        assertThat(stalls(recorded))
                .filteredOn(stall -> !stall.frames().isEmpty())
                .isNotEmpty()
                .allMatch(KnownStack::isRightAsFarAsItGoes);
    }

    @ParameterizedTest
    @EnumSource
    void aStallThatADumpInterruptsHasItsStack(Jdk jdk) throws Exception {
        Jvm jvm = jvm(jdk).recording(QUIET + "throttle=off");
        Recorded dump;
        try (Child app = jvm.start("stuck")) {
            app.awaitLine("paused");
            dump = jvm.dump(app);
            app.finish().quietOutput();
        }

        List<RecordedEvent> stuck = dump.on("known", "kernel.Blocked").stream()
                .filter(stall -> stall.getBoolean("inProgress"))
                .toList();
        assertThat(stuck).isNotEmpty();
        RecordedEvent known = jvm.recorded().only("test.KnownStack", "kind", "stuck");
        KnownStack.assertExact(
                jdk + " in progress", List.of(KnownStack.of(stuck.get(stuck.size() - 1), known)), "Peer.ask");
    }
}
