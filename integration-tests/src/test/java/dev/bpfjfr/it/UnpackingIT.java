package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.apps.Introspection;
import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.Libraries;
import dev.bpfjfr.linux.KernelFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The jar is all that a host needs, and it leaves nothing there. */
class UnpackingIT {
    private static final String NOEXEC = "mount -t tmpfs -o noexec none tmp; mount -t tmpfs -o noexec none home";

    @TempDir
    Path directory;

    private Jvm jvm(Jdk jdk, String home) throws IOException {
        return new Jvm(jdk, directory)
                .flags("-Djava.io.tmpdir=" + Files.createDirectories(directory.resolve("tmp")), "-Duser.home=" + home);
    }

    private Jvm withHome() throws IOException {
        return jvm(Jdk.V17, Files.createDirectories(directory.resolve("home")).toString());
    }

    @ParameterizedTest
    @CsvSource({"V17, missing", "V25, old", "V17, good"})
    void theJarsLibbpfIsUsedUnlessTheSystemsWillDo(Jdk jdk, String system) throws Exception {
        Path jar = Files.createDirectory(directory.resolve("a 100% new place")).resolve("renamed.jar");
        Jvm jvm = jvm(jdk, "?").jar(Files.copy(Built.JAR, jar)).recording("stalls=off," + Built.load("marks"));
        if (system.equals("missing")) {
            jvm.mounting(Libraries.cover("libbpf.so.1", "/dev/null") + Libraries.cover("libelf.so.1", "/dev/null"));
        } else if (system.equals("old")) {
            Path old = Libraries.compile(directory, "int libbpf_minor_version(void) { return 0; }");
            jvm.mounting(Libraries.cover("libbpf.so.1", old));
        }
        try (Child app = jvm.start("mark:7", "pause")) {
            app.awaitLine("paused");
            assertThat(KernelFiles.lines("/proc/" + app.pid() + "/maps"))
                    .filteredOn(line -> line.contains("libbpf.so"))
                    .isNotEmpty()
                    .allMatch(line -> line.contains(directory + "/tmp/bpfjfr-") != system.equals("good"));
            app.finish().quietOutput();
        }

        assertThat(jvm.recorded().numbers("bpf.marks.marks", "number")).containsExactly(7L);
        assertThat(directory.resolve("tmp")).isEmptyDirectory();
        assertThat(directory.resolve("?")).doesNotExist();
    }

    @Test
    void noexecDirectoriesAreNamedAndTheSettingMovesThem() throws Exception {
        Jvm jvm = withHome().mounting(NOEXEC).recording("stalls=off," + Built.load("marks"));

        Child.Result result = jvm.run("exit:7");

        assertThat(result.status()).isEqualTo(7);
        assertThat(result.err())
                .hasLineCount(1)
                .contains(directory + "/tmp is mounted noexec", directory + "/home is mounted noexec", "-Djna.tmpdir");

        Path elsewhere = Files.createDirectory(directory.resolve("elsewhere"));
        assertThat(jvm.flags("-Djna.tmpdir=" + elsewhere).record("mark:1").events("bpf.marks.marks"))
                .hasSize(1);
        assertThat(elsewhere).isEmptyDirectory();
    }

    @Test
    void aReadOnlyFileSystemWithoutAHomeCostsOneMessage() throws Exception {
        Jvm jvm = jvm(Jdk.V25, "?")
                .mounting("mount -t tmpfs -o ro none tmp")
                .main(Introspection.class)
                .agent("stalls=off," + Built.load("marks"));

        Child.Result result = jvm.run();

        assertThat(result.status()).isZero();
        assertThat(result.out()).startsWith("manager OwnManager\n");
        assertThat(result.err()).hasLineCount(1).contains(directory + "/tmp", "java.io.tmpdir");

        Path writable = Files.createDirectory(directory.resolve("writable"));
        assertThat(jvm.flags("-Djava.io.tmpdir=" + writable).run().quietOutput())
                .startsWith("manager");
    }
}
