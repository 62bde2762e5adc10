package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.bpfjfr.it.apps.Crowd;
import dev.bpfjfr.it.apps.LoggedPause;
import dev.bpfjfr.it.apps.NamedWaits;
import dev.bpfjfr.it.apps.RoundTrips;
import dev.bpfjfr.it.apps.Unanswered;
import dev.bpfjfr.it.support.Attach;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Commands;
import dev.bpfjfr.it.support.Explained;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.OnDisk;
import dev.bpfjfr.it.support.Recorded;
import dev.bpfjfr.it.support.Stalled;
import dev.bpfjfr.it.support.Verdicts;
import dev.bpfjfr.linux.KernelFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What the agent gives a JVM that has no privilege at all. */
class SamplingIT {
    private static final String CALM_LINE = "bpfjfr: Sampling from /proc, without BPF";
    private static final String TIMED = "wait=on,method=dev.bpfjfr.it.apps.Request#handle";
    private static final String OWN_NETWORK = "ip link set lo up; exec \"$@\"";

    @TempDir(factory = OnDisk.class)
    Path directory;

    private Jvm jvm(Jdk jdk) {
        return new Jvm(jdk, directory).flags("-XX:TieredStopAtLevel=1");
    }

    private static Recorded record(Jvm jvm, String... steps) throws Exception {
        Child.Result result = jvm.run(steps);
        assertThat(result.status()).as(result.err()).isZero();
        assertThat(result.err()).hasLineCount(1).startsWith(CALM_LINE).doesNotContain("No wait is sampled");
        return jvm.recorded();
    }

    /** The timed call of a step, which runs on a thread of that name. */
    private static Explained call(Recorded recorded, String step) throws Exception {
        return Explained.events(recorded.file(), "kernel.MethodCall", "--top", 100).stream()
                .filter(call -> step.equals(call.text("thread")))
                .findFirst()
                .orElseThrow();
    }

    private static void assertWaitsFor(Recorded recorded, String step, String cause) throws Exception {
        String target = recorded.only("test.Request", "kind", step).getString("target");
        Explained call = call(recorded, step);
        assertThat(call.shareOfWaiting(part -> part.is(cause, target)))
                .as("%s", call)
                .isGreaterThan(0.8);
    }

    @ParameterizedTest
    @EnumSource(Jdk.class)
    void aTimedCallsWaitsAreNamedAndMarkedAsEstimates(Jdk jdk) throws Exception {
        Recorded recorded = record(
                jvm(jdk).unprivileged().main(NamedWaits.class).recording(TIMED), "queries", "udp", "pipe", "computes");

        assertWaitsFor(recorded, "queries", "socket");
        assertWaitsFor(recorded, "udp", "socket");
        assertWaitsFor(recorded, "pipe", "pipe");
        assertThat(call(recorded, "queries").longest("socket").text("estimate")).isEqualTo("true");
        assertThat(call(recorded, "computes").longest("cpu").nanos()).isBetween(380_000_000L, 500_000_000L);
        assertThat(recorded.on("pipe", "kernel.Blocked"))
                .allMatch(stall -> stall.getBoolean("estimated"))
                .anyMatch(stall -> Stalled.hasFrame(stall, "fullPipe"));
        assertThat(new Commands(directory)
                        .run("explain", recorded.file(), "kernel.MethodCall")
                        .quietOutput())
                .containsIgnoringWhitespaces("who had the CPU is unknown", "Run 'attach'", "~ marks an estimate");
        Verdicts verdicts = Verdicts.of(directory, recorded.file());
        assertThat(verdicts.text("FullPipe")).doesNotStartWith("OK").contains("are estimates");
        assertThat(verdicts.text("Nagle")).startsWith("NA").contains("Run 'attach'");
        assertThat(verdicts.text("FeaturesOff")).startsWith("INFO");
    }

    @Test
    void aThreadsSummariesAddUpToTheKernelsTotal() throws Exception {
        Jvm jvm = jvm(Jdk.V25).unprivileged().recording("wait=on");
        try (Child app = jvm.start("pause", "spin:3000", "pause")) {
            app.awaitLine("paused");
            long before = cpuNanos(jvm.dump(app));
            long clockBefore = mainsClock(app, jvm);
            app.resume();
            app.awaitLine("paused");

            assertThat(cpuNanos(jvm.dump(app)) - before)
                    .isCloseTo(mainsClock(app, jvm) - clockBefore, withinPercentage(1));
        }
    }

    private static long cpuNanos(Recorded recorded) {
        return recorded.on("main", "kernel.ThreadSummary").stream()
                .mapToLong(summary -> summary.getDuration("onCpuTime").toNanos())
                .sum();
    }

    private static long mainsClock(Child app, Jvm jvm) throws Exception {
        long tid = jvm.dump(app).on("main", "kernel.ThreadSummary").get(0).getLong("osThreadId");
        return Long.parseLong(KernelFiles.text("/proc/" + app.pid() + "/task/" + tid + "/schedstat")
                .split(" ", -1)[0]);
    }

    @ParameterizedTest
    @EnumSource(Jdk.class)
    void noNativeLibraryIsNeeded(Jdk jdk) throws Exception {
        Path tmp = Files.createDirectory(directory.resolve("tmp"));
        Jvm jvm = jvm(jdk).unprivileged("mount -t tmpfs -o noexec none " + tmp)
                .flags("-Djava.io.tmpdir=" + tmp, "-Duser.home=?")
                .main(NamedWaits.class)
                .recording(TIMED + ",trigger=100ms");
        try (Child app = jvm.start("pipe", "pause")) {
            app.awaitLine("paused");
            Child.await(() -> KernelFiles.names(directory.toString()).stream()
                    .anyMatch(name -> name.matches("recording-trigger-.*jfr")));

            assertThat(KernelFiles.lines("/proc/" + app.pid() + "/maps"))
                    .noneMatch(line -> line.contains("jnidispatch"));
            assertThat(app.finish().err())
                    .hasLineCount(1)
                    .startsWith(CALM_LINE)
                    .contains("is mounted noexec", "-Djna.tmpdir");
        }
        assertWaitsFor(jvm.recorded(), "pipe", "pipe");
        assertThat(jvm.recorded().on("pipe", "kernel.Blocked")).anyMatch(stall -> Stalled.hasFrame(stall, "fullPipe"));
    }

    @Test
    void samplingAlsoStandsInWhenOnlyThePerfCapabilityIsMissing() throws Exception {
        Jvm jvm = jvm(Jdk.V17)
                .under("setpriv", "--bounding-set=-all,+bpf")
                .main(NamedWaits.class)
                .recording("programs=off," + TIMED);

        assertThat(jvm.run("pipe").err().lines())
                .satisfiesExactly(
                        line -> assertThat(line).contains("record stalls", "CAP_PERFMON"),
                        line -> assertThat(line).startsWith(CALM_LINE));
        assertWaitsFor(jvm.recorded(), "pipe", "pipe");
    }

    @Test
    void strictDemandsBpfOnlyForWhatAnOptionNames() throws Exception {
        Child.Result named =
                jvm(Jdk.V17).unprivileged().recording("strict=on,stalls=10ms").run("hello");
        Child.Result unnamed =
                jvm(Jdk.V17).unprivileged().recording("strict=on").run("hello");

        assertThat(named.status()).isOne();
        assertThat(named.out()).isEmpty();
        assertThat(named.err()).contains("record stalls").doesNotContain(CALM_LINE);
        assertThat(unnamed.out()).isEqualTo("hello\n");
        assertThat(unnamed.err()).hasLineCount(1).startsWith(CALM_LINE);
    }

    @ParameterizedTest
    @EnumSource(Jdk.class)
    void attachTakesOverAndHandsBack(Jdk jdk) throws Exception {
        Jvm jvm = jvm(jdk).unprivileged().main(NamedWaits.class).recording(TIMED);
        try (Child app = jvm.start("pipe", "pause", "pipe", "pause", "pipe")) {
            app.awaitLine("paused");
            try (Child attach = Attach.start(directory, app.pid(), "programs=off,record=off")) {
                app.resume();
                app.awaitLine("paused");
                attach.interrupt().quietOutput();
            }
            Child.await(() -> jvm.dump(app).feature("sampling").getBoolean("active"));
            assertThat(app.finish().err()).hasLineCount(1);
        }

        List<RecordedEvent> stalls = jvm.recorded().on("pipe", "kernel.Blocked").stream()
                .filter(stall -> stall.getDuration().toMillis() > 400)
                .sorted(Comparator.comparing(RecordedEvent::getStartTime))
                .toList();
        assertThat(stalls).map(stall -> stall.getBoolean("estimated")).containsExactly(true, false, true);
        assertThat(Explained.events(jvm.recorded().file(), "kernel.MethodCall"))
                .hasSize(3)
                .allMatch(call -> call.shareOfWaiting(part -> part.is("pipe", null)) > 0.8);
    }

    @Test
    void aListenerThatOverflowsAndTheSocketsThatRetransmitAreNamed() throws Exception {
        Jvm jvm = jvm(Jdk.V17)
                .under("unshare", "--net", "sh", "-ec", OWN_NETWORK, "sh")
                .unprivileged();
        String address;
        try (Child app = jvm.main(Unanswered.class).recording("wait=on").start()) {
            address = "127.0.0.1:" + app.awaitLine("paused").get(0);

            Child.await(() ->
                    jvm.dump(app).texts("kernel.TcpRetransmit", "remoteAddress").contains(address));
            app.finish();
        }

        Verdicts verdicts = Verdicts.of(directory, jvm.recorded().file());
        assertThat(verdicts.text("ListenOverflow")).startsWith("WARNING").contains("of them on " + address);
        assertThat(verdicts.text("TcpRetransmits"))
                .contains("TCP sent data again")
                .doesNotContain("Other processes");
    }

    private Jvm withBlockedGcLog() throws Exception {
        return jvm(Jdk.V17)
                .under("sh", "-ec", "mkfifo -m 666 gc.fifo; exec 3<>gc.fifo; exec \"$@\"", "sh")
                .unprivileged()
                .flags("-XX:+UseG1GC", "-Xlog:gc+phases*:gc.fifo::filecount=0");
    }

    @Test
    void neitherQuickWaitsNorAPauseBecomeStalls() throws Exception {
        Recorded recorded = record(withBlockedGcLog().main(RoundTrips.class).recording(TIMED));

        List<RecordedEvent> trips = recorded.on("main", "test.Planted");
        assertThat(recorded.on("main", "kernel.Blocked"))
                .allMatch(stall -> stall.getDuration().toMillis() < 250)
                .filteredOn(stall -> trips.stream()
                        .noneMatch(trip -> trip.getDuration().toMillis() >= 5
                                && trip.getStartTime().isBefore(stall.getEndTime())
                                && trip.getEndTime().isAfter(stall.getStartTime())))
                .isEmpty();
        assertThat(call(recorded, "main").longest("pause").nanos()).isGreaterThan(450_000_000);
    }

    @Test
    void aCallThatNobodyMeasuredHasNoWaits() throws Exception {
        Recorded recorded = record(
                jvm(Jdk.V17).unprivileged().recording("wait=on,throttle=off,method=dev.bpfjfr.it.apps.Marks#mark"),
                "marks:20000");

        assertThat(recorded.events("kernel.MethodCall"))
                .filteredOn(call -> call.getLong("onCpuTime") == Long.MIN_VALUE
                        && call.getDuration().toMillis() < 1)
                .hasSizeGreaterThan(1000)
                .filteredOn(call -> call.getString("waits") != null)
                .hasSizeLessThan(10);
    }

    @Test
    void aPauseThatSleepsIsFoundFromItsThreadsTotals() throws Exception {
        Jvm jvm = withBlockedGcLog().main(LoggedPause.class).recording("wait=on");

        assertThat(Verdicts.of(directory, record(jvm).file()).text("StretchedPauses"))
                .startsWith("WARNING")
                .contains("VM Thread was blocked in the kernel", "are estimates", "-Xlog:async");
    }

    @Test
    void tenThousandSlowThreadsCostALimitedNumberOfDescriptors() throws Exception {
        Jvm jvm =
                jvm(Jdk.V17).unprivileged().flags("-Xss256k").main(Crowd.class).recording(TIMED);
        try (Child app = jvm.start("10000")) {
            app.awaitLine("paused");

            assertThat(jvm.dump(app).on("waiter", "kernel.WaitSummary")).isNotEmpty();
            assertThat(app.descriptors()).hasSizeLessThan(1100);
            assertThat(app.finish().err()).hasLineCount(1);
        }
    }
}
