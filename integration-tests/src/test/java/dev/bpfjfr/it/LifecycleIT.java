package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.apps.Introspection;
import dev.bpfjfr.it.apps.Script;
import dev.bpfjfr.it.support.Attach;
import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.Recorded;
import dev.bpfjfr.linux.KernelFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** However a recording starts or ends, it holds what happened before. */
class LifecycleIT {
    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource({
        "V17, hello, 0",
        "V25, hello, 0",
        "V17, exit:3, 3",
        "V25, exit:3, 3",
        "V17, pause, 143",
        "V25, pause, 143"
    })
    void theLastEventSurvivesEveryWayOfEnding(Jdk jdk, String ending, int status) throws Exception {
        Jvm jvm = new Jvm(jdk, directory)
                .flags("-XX:StartFlightRecording:filename=recording.jfr")
                .agent(Built.load("marks"));
        Child.Result result;
        try (Child app = jvm.start("mark:7", ending)) {
            if (ending.equals("pause")) {
                app.awaitLine("paused");
                result = app.terminate();
            } else {
                result = app.finish();
            }
        }

        assertThat(result.status()).isEqualTo(status);
        assertThat(result.err()).isEmpty();
        assertComplete(jvm.recorded(), 7);
        assertThat(directory)
                .as("record=auto leaves it to the user's recording")
                .isDirectoryNotContaining("glob:**/bpfjfr-*.jfr");
    }

    /** The perf buffer is far below its watermark, so its event arrives only by a flush or the slow timer. */
    private static void assertComplete(Recorded recorded, long mark) {
        assertThat(Recorded.threadName(recorded.only("bpf.marks.marks", "number", mark)))
                .isEqualTo("main");
        assertThat(Recorded.threadName(recorded.only("bpf.marks.samples", "number", mark)))
                .isEqualTo("main");
        assertThat(recorded.where("bpf.Program", "programName", "on_lseek"))
                .anyMatch(program -> program.getBoolean("own"));
        assertThat(recorded.texts("bpf.Function", "functionName")).contains("on_lseek");
        assertThat(recorded.feature("programs").getBoolean("active")).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"V17, true", "V25, true", "V17, false"})
    void aRecordingStartedLaterIsComplete(Jdk jdk, boolean disk) throws Exception {
        Jvm jvm = new Jvm(jdk, directory).agent("record=off," + Built.load("marks"));
        try (Child app = jvm.start("mark:1", "pause", "mark:2", "pause")) {
            app.awaitLine("paused");
            jvm.jcmd(app, "JFR.start", "disk=" + disk);
            app.resume();
            app.awaitLine("paused");

            assertComplete(jvm.dump(app), 2);
            app.finish().quietOutput();
        }
    }

    @ParameterizedTest
    @EnumSource
    void eventsReachARecordingStream(Jdk jdk) throws Exception {
        Child.Result result = new Jvm(jdk, directory)
                .agent("record=off," + Built.load("marks"))
                .run("stream");

        assertThat(result.quietOutput()).isEqualTo("streamed 11 on main from on_lseek\n");
    }

    @ParameterizedTest
    @EnumSource
    void withNoOptionsAPrivateRecordingIsWritten(Jdk jdk) throws Exception {
        try (Child app = new Jvm(jdk, directory).agent("").start("await-agent", "hello")) {
            assertThat(app.finish().quietOutput()).isEqualTo("hello\n");

            Path file = directory.resolve("bpfjfr-" + app.pid() + ".jfr");
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                    .isEqualTo("rw-------");
            Recorded recorded = Recorded.read(file);
            assertThat(recorded.feature("programs").getBoolean("active")).isTrue();
            assertThat(recorded.only("jdk.ActiveRecording", "name", "bpfjfr").getLong("maxSize"))
                    .isBetween(Math.min(250L << 20, directory.toFile().getUsableSpace() / 8), 250L << 20);
            assertThat(recorded.all().stream()
                            .map(event -> event.getEventType().getName())
                            .distinct())
                    .contains("jdk.JVMInformation")
                    .doesNotContain("jdk.InitialEnvironmentVariable", "jdk.InitialSystemProperty", "jdk.SystemProcess");
        }
    }

    @ParameterizedTest
    @EnumSource
    void backgroundSetUpJoinsTheRecordingOfTheCommandLine(Jdk jdk) throws Exception {
        Jvm jvm = new Jvm(jdk, directory)
                .flags("-XX:StartFlightRecording:filename=recording.jfr")
                .agent("");

        assertThat(jvm.record("await-agent").feature("programs").getBoolean("active"))
                .isTrue();
    }

    @ParameterizedTest
    @EnumSource
    void anApplicationThatEndsDuringSetUpKeepsItsStatus(Jdk jdk) throws Exception {
        Child.Result result = new Jvm(jdk, directory).agent("").run("exit:5");

        assertThat(result.status()).isEqualTo(5);
        assertThat(result.out()).isEmpty();
        assertThat(result.err()).matches("(bpfjfr: Cannot record: the application ended before set-up did.*\n)?");
    }

    @ParameterizedTest
    @EnumSource
    void sessionsEndAndBeginQuietlyInAJvmThatIsAllButGone(Jdk jdk) throws Exception {
        String options = "record=off,programs=off,method=" + Script.class.getName() + "#pause";
        Jvm jvm = new Jvm(jdk, directory)
                .flags("-XX:+EnableDynamicAgentLoading", "-agentpath:" + Built.WORKLOAD.resolveSibling("liblinger.so"));
        try (Child app = jvm.start("pause", "exit:0")) {
            app.awaitLine("paused");
            try (Child attach = Attach.start(directory, app.pid(), options + ",stalls=off")) {
                app.resume();
                app.awaitLine("dead");
                attach.interrupt().quietOutput();
            }
            try (Child attach = Attach.start(directory, app.pid(), options)) {
                attach.interrupt().quietOutput();
            }

            app.finish().quietOutput();
        }
    }

    @ParameterizedTest
    @EnumSource
    void recordingGoesOnAfterTheApplicationRunsOutOfMemory(Jdk jdk) throws Exception {
        Jvm jvm = new Jvm(jdk, directory).flags("-Xmx48m").recording(Built.load("marks"));

        Child.Result result = jvm.run("mark:1", "periodic", "exhaust-heap", "periodic", "mark:7");

        assertThat(result.err()).doesNotContain("bpfjfr:", "bpfjfr-", "JFR Periodic Tasks");
        assertComplete(jvm.recorded(), 7);
    }

    @Test
    void anEarlierRecordingStaysUntilTheNewOneIsWritten() throws Exception {
        Path file = Files.writeString(directory.resolve("recording.jfr"), "earlier");
        Jvm jvm = new Jvm(Jdk.V17, directory)
                .flags("-XX:FlightRecorderOptions:repository=chunks")
                .recording(Built.load("marks"));
        try (Child app = jvm.start("mark:7", "pause"); ) {
            app.awaitLine("paused");
            assertThat(file).hasContent("earlier");
            Path chunks = directory
                    .resolve("chunks")
                    .resolve(KernelFiles.names(directory + "/chunks").get(0));
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(chunks)))
                    .isEqualTo("rwx------");
            app.finish().quietOutput();
        }

        assertComplete(jvm.recorded(), 7);
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-------");
        assertThat(directory).isDirectoryNotContaining("glob:**.part");
    }

    @ParameterizedTest
    @EnumSource
    void theApplicationSeesNothingOfTheAgent(Jdk jdk) throws Exception {
        Child.Result result = new Jvm(jdk, directory)
                .agent(Built.load("marks"))
                .main(Introspection.class)
                .run();

        assertThat(result.quietOutput())
                .isEqualTo("manager OwnManager\nvisible []\nthreads 1\nopen false\nproperties []\n");
    }
}
