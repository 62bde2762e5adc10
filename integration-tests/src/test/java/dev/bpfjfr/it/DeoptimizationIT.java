package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.support.Attach;
import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code attach} says beforehand that a JVM will lose its compiled code, exactly when HotSpot's own log agrees. */
class DeoptimizationIT {
    private static final String NOTICE = "will discard all its compiled code";

    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource({"V17, nothing", "V17, recording", "V17, agent", "V25, nothing"})
    void theNoticeComesOnlyIfAllCodeIsDiscarded(Jdk jdk, String startedWith) throws Exception {
        Jvm jvm = new Jvm(jdk, directory)
                .flags("-XX:+EnableDynamicAgentLoading", "-Xlog:redefine+class+nmethod=debug:redefine.log");
        switch (startedWith) {
            case "recording" -> jvm.flags("-XX:StartFlightRecording");
            case "agent" -> jvm.flags("-javaagent:" + Built.JAR + "=programs=off,stalls=off,record=off");
            default -> {}
        }
        try (Child app = jvm.start("pause")) {
            app.awaitLine("paused");
            Path log = directory.resolve("redefine.log");
            int before = Files.readString(log).length();
            try (Child attach = Attach.start(directory, app.pid(), "programs=off")) {
                String said = attach.interrupt().quietOutput();

                boolean discarded = Files.readString(log).substring(before).contains("Marked all nmethods for deopt");
                assertThat(said.contains(NOTICE)).as(said).isEqualTo(discarded);
                assertThat(discarded && !startedWith.equals("nothing")).isFalse();
            }
        }
    }

    @Test
    void atATerminalCtrlCLeavesTheJvmAlone() throws Exception {
        try (Child app = new Jvm(Jdk.V17, directory).start("pause")) {
            app.awaitLine("paused");
            String command = Attach.command(app.pid(), "programs=off").stream()
                    .collect(Collectors.joining("' '", "exec '", "'"));
            // script(1) gives the command a terminal. The line that the test sends is turned into Ctrl-C there.
            String typist = "{ read -r line; printf '\\003'; cat; } | script -qefc \"$0\" /dev/null";
            try (Child attach = new Child(directory, List.of("sh", "-c", typist, command))) {
                assertThat(String.join("", attach.awaitLine("s to leave it alone.\r")))
                        .contains(NOTICE);
                attach.resume();
                attach.awaitLine("The JVM is as it was.\r");
                assertThat(attach.finish().status()).isOne();
            }
            assertThat(Path.of("/proc/" + app.pid() + "/maps")).content().doesNotContain("libinstrument");
        }
    }
}
