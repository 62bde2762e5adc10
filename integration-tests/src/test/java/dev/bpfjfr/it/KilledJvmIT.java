package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.support.Attach;
import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Commands;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.Recorded;
import dev.bpfjfr.linux.KernelFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A JVM that runs no shutdown hook leaves its recording in JFR's repository. */
class KilledJvmIT {
    @TempDir
    Path directory;

    private Jvm jvm(Jdk jdk) {
        return new Jvm(jdk, directory)
                .flags("-XX:FlightRecorderOptions:repository=chunks", "-Dworkload=" + Built.WORKLOAD);
    }

    private Child.Result explain(Object file) throws Exception {
        return new Commands(directory).run("explain", file, "kernel.Blocked", "--top", 1000);
    }

    private static long stalls(Child.Result explained) {
        return explained
                .out()
                .lines()
                .filter(line -> line.contains(" on stall"))
                .count();
    }

    /** Returns the repository, once JFR has flushed that many stalls to it. */
    private Path awaitStalls(int count) throws Exception {
        Child.await(() -> stalls(explain("chunks")) == count);
        return directory
                .resolve("chunks")
                .resolve(KernelFiles.names(directory + "/chunks").get(0));
    }

    @ParameterizedTest
    @CsvSource({"V17, SIGKILL", "V25, OutOfMemoryError"})
    void theCommandsFindTheLastMinutesOfBothAWholeAndAnUnfinishedChunk(Jdk jdk, String ending) throws Exception {
        Jvm jvm = jvm(jdk).flags("-Xmx64m", "-XX:+ExitOnOutOfMemoryError").recording("wait=on,programs=off");
        Path repository;
        try (Child app = jvm.start("native", "stall:100", "dump", "stall:100", "pause", "exhaust-heap")) {
            app.awaitLine("paused");
            repository = awaitStalls(2);
            assertThat(explain("recording.jfr").err()).contains("(pid " + app.pid() + ") is still recording");

            boolean killed = ending.equals("SIGKILL");
            assertThat((killed ? app.kill() : app.finish()).status()).isEqualTo(killed ? 137 : 3);
        }

        Child.Result explained = explain("recording.jfr");
        assertThat(explained.err()).hasLineCount(1).contains("Reading its last minutes from " + repository);
        assertThat(stalls(explained)).isEqualTo(2);
        assertThat(new Commands(directory).run("report", repository).quietOutput())
                .contains(repository.getFileName() + " covers");
    }

    @Test
    void aRestartKeepsTheWayToTheKilledJvmsChunksUntilTheyAreDeleted() throws Exception {
        Jvm jvm = jvm(Jdk.V17).flags("-XX:TieredStopAtLevel=1").recording("wait=on,programs=off");
        Path repository;
        try (Child app = jvm.start("native", "stall:100", "pause")) {
            app.awaitLine("paused");
            repository = awaitStalls(1);
        }

        assertThat(jvm.run("native", "stall:100", "stall:100").err())
                .hasLineCount(1)
                .contains("ended without writing recording.jfr", "report " + repository);
        Child.Result explained = explain("recording.jfr");
        assertThat(explained.err()).hasLineCount(1).contains("An earlier JVM", repository.toString());
        assertThat(stalls(explained)).isEqualTo(2);

        Child.run(directory, "rm", "-r", repository).quietOutput();
        jvm.run("hello").quietOutput();
        assertThat(directory.resolve("recording.jfr.runs")).doesNotExist();
    }

    @Test
    void attachWritesItsFileFromTheChunks() throws Exception {
        try (Child app = jvm(Jdk.V17).start("native", "pause", "stall:100", "pause")) {
            app.awaitLine("paused");
            try (Child attach = Attach.start(directory, app.pid(), "file=recording.jfr,programs=off")) {
                app.resume();
                Path repository = awaitStalls(1);
                List<Path> temporary = app.descriptors().stream()
                        .filter(file -> file.matches("/tmp/bpfjfr-.*"))
                        .map(Path::of)
                        .toList();
                app.kill();
                for (Path left : temporary) {
                    Files.deleteIfExists(left);
                }

                Child.Result result = attach.finish();
                assertThat(result.err()).hasLineCount(1).contains("copied from the JVM's repository " + repository);
                assertThat(result.status()).isZero();
            }
        }
        assertThat(Recorded.read(directory.resolve("recording.jfr")).on("stall", "kernel.Blocked"))
                .hasSize(1);
    }

    @Test
    void aDirectoryThatIsNotOneRepositoryIsRefusedWithTheReason() throws Exception {
        Path chunks = Files.createDirectory(directory.resolve("chunks"));
        assertThat(refusal()).contains("it is a directory without JFR chunks");

        Path first = Files.createDirectory(chunks.resolve("2026_01_02_03_04_05_77"));
        Files.createFile(first.resolve("2026_01_02_03_04_05.jfr"));
        assertThat(refusal()).contains("the JVM has flushed no events to it");

        Files.createDirectory(chunks.resolve("2026_01_02_03_04_06_78"));
        assertThat(refusal()).contains("the repositories of 2 JVMs", "the newest is chunks/2026_01_02_03_04_06_78");
    }

    private String refusal() throws Exception {
        Child.Result result = explain("chunks");
        assertThat(result.status()).isOne();
        return result.err();
    }
}
