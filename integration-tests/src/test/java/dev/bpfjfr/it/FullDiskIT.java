package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.Recorded;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** HotSpot ends a JVM whose recording meets a full disk. The agent's own recording must not bring that about. */
class FullDiskIT {
    @TempDir
    Path directory;

    /** {@code disk} is a small file system that only the JVM sees. */
    private Jvm jvm(Jdk jdk, String setUp) throws IOException {
        Files.createDirectories(directory.resolve("disk"));
        return new Jvm(jdk, directory).mounting("mount -t tmpfs -o size=64m none disk\n" + setUp);
    }

    @ParameterizedTest
    @EnumSource
    void whenTheRepositorysDiskFillsTheRecordingIsSavedAndTheApplicationGoesOn(Jdk jdk) throws Exception {
        Jvm jvm = jvm(jdk, "")
                .flags("-XX:FlightRecorderOptions:repository=disk")
                .recording("stalls=off," + Built.load("marks"));
        try (Child app = jvm.start("mark:1", "dump", "marks:1000", "pause", "gc", "exit:7")) {
            app.awaitLine("paused");
            File disk = new File("/proc/" + app.pid() + "/cwd/disk");
            // Space is preallocated for the second chunk, and no longer for the first.
            Child.await(() -> reservedChunks(disk).equals("1"));
            Child.run(directory, "sh", "-c", "cat /dev/zero >" + disk + "/filler");
            Child.await(() -> Files.size(directory.resolve("recording.jfr")) > 0);
            Child.Result result = app.finish();

            assertThat(result.status()).as(result.out()).isEqualTo(7);
            assertThat(result.err()).hasLineCount(1).contains("Cannot go on recording", "is full");
        }
        Recorded recorded = jvm.recorded();
        assertThat(recorded.events("bpf.marks.marks")).hasSize(1001);
        assertThat(recorded.feature("record").getBoolean("active")).isFalse();
    }

    /** The indexes, in order of time, of the chunks that take more than 16 MiB on disk. */
    private String reservedChunks(File disk) throws Exception {
        String script = "du -m " + disk + "/*/*.jfr | sort -k2 | awk '$1 > 16 { print NR - 1 }'";
        return Child.run(directory, "env", "LC_ALL=C", "sh", "-c", script).out().strip();
    }

    @Test
    void noRecordingStartsOnAFullDiskUnlessItsRepositoryIsMoved() throws Exception {
        Jvm jvm = jvm(Jdk.V17, "fallocate -l 62m disk/filler")
                .flags("-Djava.io.tmpdir=disk")
                .recording("stalls=off," + Built.load("marks"));

        Child.Result result = jvm.run("exit:7");

        assertThat(result.status()).isEqualTo(7);
        assertThat(result.err()).hasLineCount(1).contains("Cannot record", "is full", "repository=");
        assertThat(jvm.flags("-XX:FlightRecorderOptions:repository=chunks")
                        .record("mark:1")
                        .events("bpf.marks.marks"))
                .hasSize(1);
    }

    @Test
    void aFileThatDoesNotFitLeavesTheEarlierOneAndTheStatus() throws Exception {
        Files.createDirectory(directory.resolve("disk"));
        String script =
                "mount -t tmpfs -o size=64k none disk; echo earlier >disk/out.jfr; \"$@\"; echo $?; cat disk/out.jfr";

        Child.Result result = new Jvm(Jdk.V17, directory)
                .under("unshare", "--mount", "sh", "-c", script, "sh")
                .agent("file=disk/out.jfr,wait=on,stalls=off")
                .run("exit:7");

        assertThat(result.out()).contains("Unable to complete I/O operation").endsWith("7\nearlier\n");
    }
}
