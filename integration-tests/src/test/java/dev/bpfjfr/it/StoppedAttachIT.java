package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.support.Attach;
import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.Recorded;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The {@code attach} command is stopped, as by Ctrl-Z. */
class StoppedAttachIT {
    @TempDir
    Path directory;

    private Jvm jvm(Jdk jdk) {
        return new Jvm(jdk, directory)
                .flags(
                        "-XX:+EnableDynamicAgentLoading",
                        "-Djava.io.tmpdir=" + directory,
                        "-Dworkload=" + Built.WORKLOAD);
    }

    @ParameterizedTest
    @EnumSource
    void theApplicationEndsAndTheRecordingIsKept(Jdk jdk) throws Exception {
        try (Child app = jvm(jdk).start("native", "pause", "stall:100", "dump", "pause", "exit:7")) {
            app.awaitLine("paused");
            try (Child attach = Attach.start(directory, app.pid(), "file=recording.jfr,programs=off")) {
                app.resume();
                app.awaitLine("paused");
                attach.freeze();

                long start = System.nanoTime();
                Child.Result ended = app.finish();

                assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(Duration.ofSeconds(3));
                assertThat(ended.status()).isEqualTo(7);
                assertThat(ended.err())
                        .contains("the 'attach' command (pid " + attach.pid() + ") does not answer", "kill -CONT")
                        .doesNotContain("more CPU");
                Matcher kept = Pattern.compile("It is in (\\S+\\.jfr)").matcher(ended.err());
                assertThat(kept.find()).as(ended.err()).isTrue();
                Recorded recorded = Recorded.read(Path.of(kept.group(1)));
                assertThat(recorded.on("stall", "kernel.Blocked")).hasSize(1);
                assertThat(recorded.feature("flush").getString("reason")).contains("does not answer");

                attach.thaw();
                Child.Result continued = attach.finish();
                assertThat(continued.status()).as(continued.err()).isZero();
                assertThat(directory.resolve("recording.jfr")).hasSameBinaryContentAs(recorded.file());
            }
        }
    }

    @Test
    void dumpsGoOnMeanwhileAndTheSessionResumes() throws Exception {
        Jvm jvm = jvm(Jdk.V17);
        try (Child app = jvm.start("native", "pause", "dump", "dump", "pause", "stall:100")) {
            app.awaitLine("paused");
            try (Child attach = Attach.start(directory, app.pid(), "file=recording.jfr,programs=off")) {
                attach.freeze();
                app.resume();
                app.awaitLine("paused");
                attach.thaw();
                Child.await(() -> jvm.dump(app).feature("flush").getBoolean("active"));

                assertThat(app.finish().err()).hasLineCount(1).contains("does not answer");
                attach.finish().quietOutput();
            }
        }
        assertThat(jvm.recorded().on("stall", "kernel.Blocked")).hasSize(1);
    }
}
