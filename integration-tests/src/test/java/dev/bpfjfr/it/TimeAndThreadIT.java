package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.Recorded;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class TimeAndThreadIT {
    private static final Duration TOLERANCE = Duration.ofNanos(10_000);

    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource({"V17, -", "V25, -", "V17, +", "V25, +"})
    void kernelTimeAgreesWithJfrTimeWhateverItsTicksAre(Jdk jdk, String tscTicks) throws Exception {
        Jvm jvm = new Jvm(jdk, directory)
                .flags(
                        "-XX:+UnlockExperimentalVMOptions",
                        "-XX:" + tscTicks + "UseFastUnorderedTimeStamps",
                        "-XX:-PrintWarnings")
                .recording(Built.load("marks"));

        assertInsideBrackets(jvm.record("brackets:2000"), 2000);
    }

    @ParameterizedTest
    @EnumSource
    void timeAndThreadAreRightInPidAndTimeNamespaces(Jdk jdk) throws Exception {
        Jvm jvm = new Jvm(jdk, directory)
                .under("unshare", "--pid", "--fork", "--mount-proc", "--time", "--monotonic=86400")
                // Every JVM in its own PID namespace is pid 1, so they would share one hsperfdata file in /tmp.
                .flags("-XX:-UsePerfData")
                .recording(Built.load("marks"));

        Recorded recorded = jvm.record("threads:200:1", "brackets:200");

        for (String type : List.of("bpf.marks.marks", "bpf.marks.samples")) {
            List<RecordedEvent> events = recorded.events(type);
            assertThat(events).hasSize(400).allSatisfy(event -> {
                assertThat(event.getInt("processId")).isEqualTo(1);
                assertThat(event.getLong("osThreadId"))
                        .isEqualTo(event.getThread().getOSThreadId());
            });
            assertOnMarkerThreads(events.subList(0, 200));
        }
        assertInsideBrackets(recorded, 200);
    }

    /** The kernel's instant lies between two of JFR's, and some of those pairs are close enough to prove the bound. */
    private static void assertInsideBrackets(Recorded recorded, int count) {
        List<RecordedEvent> brackets = recorded.events("test.Bracket");
        List<RecordedEvent> marks = recorded.events("bpf.marks.marks");
        assertThat(brackets).hasSize(count);
        for (int i = 0; i < count; i++) {
            RecordedEvent bracket = brackets.get(i);
            assertThat(marks.get(marks.size() - count + i).getStartTime())
                    .isBetween(
                            bracket.getEndTime().minus(bracket.getDuration()).minus(TOLERANCE.dividedBy(2)),
                            bracket.getEndTime().plus(TOLERANCE.dividedBy(2)));
        }
        assertThat(brackets).anyMatch(bracket -> bracket.getDuration().compareTo(TOLERANCE.dividedBy(2)) < 0);
    }

    @ParameterizedTest
    @CsvSource({"V17, G1, 5000", "V25, G1, 5000", "V17, Z, 500", "V25, Z, 500", "V17, Parallel, 500", "V25, Serial, 500"
    })
    void threadsThatEndAtOnceAreNamedUnderEachCollector(Jdk jdk, String collector, int threads) throws Exception {
        Recorded recorded = new Jvm(jdk, directory)
                .flags("-XX:+Use" + collector + "GC", "-Xmx128m")
                .recording(Built.load("marks"))
                .record("gc", "threads:" + threads + ":1", "gc");

        assertThat(recorded.events("bpf.marks.marks")).hasSize(threads);
        assertOnMarkerThreads(recorded.events("bpf.marks.marks"));
        assertOnMarkerThreads(recorded.events("bpf.marks.samples"));
    }

    @Test
    void aRenamedThreadGetsItsNewName() throws Exception {
        Jvm jvm = new Jvm(Jdk.V17, directory).recording(Built.load("marks"));
        try (Child app = jvm.start("rename:1")) {
            app.awaitLine("paused");
            jvm.dump(app);
            app.finish().quietOutput();
        }

        assertThat(jvm.recorded().texts("bpf.marks.marks", "osThreadName")).containsExactly("before", "after");
    }

    private static void assertOnMarkerThreads(List<RecordedEvent> events) {
        assertThat(events).isNotEmpty().allSatisfy(event -> {
            assertThat(Recorded.threadName(event)).isEqualTo("marker-" + event.getLong("number"));
            assertThat(event.getString("osThreadName")).isEqualTo("marker-" + event.getLong("number"));
        });
    }

    @ParameterizedTest
    @EnumSource
    void gcAndCompilerThreadsAreNamed(Jdk jdk) throws Exception {
        Recorded recorded = new Jvm(jdk, directory)
                .flags("-XX:+UseG1GC")
                .recording(Built.load("futexes") + ",maps.calls.end=when,maps.calls.thread=who")
                .record("gc", "marks:100000", "gc");

        List<RecordedEvent> named = recorded.events("bpf.futexes.calls").stream()
                .filter(event -> event.getThread() != null)
                .toList();
        assertThat(named).allMatch(event -> event.getThread().getOSThreadId() == event.getLong("osThreadId"));
        assertThat(named.stream().map(Recorded::threadName).distinct())
                .contains("main", "VM Thread", "GC Thread#0", "C1 CompilerThread0");
    }

    @ParameterizedTest
    @EnumSource
    void withoutClassRedefinitionTheThreadIsInAFieldOfItsOwn(Jdk jdk) throws Exception {
        Path jar = Files.copy(Built.JAR, directory.resolve("renamed.jar"));
        try (FileSystem zip = FileSystems.newFileSystem(jar)) {
            Path manifest = zip.getPath("META-INF/MANIFEST.MF");
            Files.writeString(
                    manifest,
                    Files.readString(manifest).replace("Can-Redefine-Classes: true", "Can-Redefine-Classes: false"));
        }
        Jvm jvm = new Jvm(jdk, directory).flags("-javaagent:" + jar + "=" + Built.load("marks"));

        try (Child app = jvm.start("mark:1", "pause")) {
            app.awaitLine("paused");
            Recorded recorded = jvm.dump(app);
            assertThat(recorded.only("bpf.marks.marks", "number", 1L)
                            .getThread("javaThread")
                            .getJavaName())
                    .isEqualTo("main");
            assertThat(recorded.feature("event-thread").getBoolean("active")).isFalse();
            assertThat(app.finish().err()).hasLineCount(1).contains("read javaThread instead");
        }
    }
}
