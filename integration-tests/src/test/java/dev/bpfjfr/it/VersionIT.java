package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Commands;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.Recorded;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which build is this? */
class VersionIT {
    @TempDir
    Path directory;

    @Test
    void everyChunkHoldsWhatTheCommandPrints() throws Exception {
        String printed = new Commands(directory).run("--version").quietOutput();
        new Jvm(Jdk.V17, directory)
                .recording("wait=on,stalls=off,programs=off")
                .run("dump")
                .quietOutput();
        Child.run(directory, Jdk.V17.tool("jfr"), "disassemble", "--max-chunks", 1, "recording.jfr")
                .quietOutput();

        assertThat(printed).matches("bpfjfr \\d+\\.\\d+\\S* \\(commit ([0-9a-f]{40,}(-dirty)?|unknown)\\)\n");
        for (String chunk : List.of("recording_0.jfr", "recording_1.jfr")) {
            assertThat(Recorded.read(directory.resolve(chunk)).events("bpf.Version"))
                    .extracting(event ->
                            "bpfjfr " + event.getString("version") + " (commit " + event.getString("commit") + ")\n")
                    .containsOnly(printed);
        }
    }

    @Test
    void theBuildNamesOnlyTheCommitOfItsOwnCheckout() throws Exception {
        Path sources = Files.createDirectories(directory.resolve("sources/scripts"));
        Files.copy(Built.ROOT.resolve("scripts/describe-commit"), sources.resolve("describe-commit"));
        String commitAll =
                "git init -q && git add -f %s && git -c user.name=t -c user.email=t@localhost commit -qm t && git rev-parse HEAD";
        String describe = "bash sources/scripts/describe-commit";

        shell(commitAll.formatted("sources"));
        assertThat(shell(describe))
                .as("sources inside another project's checkout")
                .isEqualTo("unknown");

        String commit = shell("cd sources && " + commitAll.formatted("scripts"));
        assertThat(shell(describe)).isEqualTo(commit);
        assertThat(shell("echo >>sources/scripts/describe-commit && " + describe))
                .isEqualTo(commit + "-dirty");
        assertThat(shell(
                        "mkdir bin && ln -s $(command -v bash) $(command -v dirname) bin && PATH=$PWD/bin " + describe))
                .as("without git")
                .isEqualTo("unknown");
    }

    private String shell(String script) throws Exception {
        return Child.run(directory, "env", "GIT_CONFIG_GLOBAL=/dev/null", "sh", "-c", script)
                .quietOutput()
                .strip();
    }
}
