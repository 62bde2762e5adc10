package dev.bpfjfr.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.apps.OwnJna;
import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.Probes;
import dev.bpfjfr.it.support.Recorded;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.loader.launch.JarLauncher;

/** The agent beside other agents, and beside other traced JVMs. */
class CoexistenceIT {
    @TempDir
    Path directory;

    @Test
    void twoJvmsEachSeeTheirOwnCallsAndEachOthersPrograms() throws Exception {
        String options = "probe=syscall:lseek,probe=uprobe:libc:lseek64," + Built.load("marks");
        Jvm first = new Jvm(Jdk.V17, directory).recording(options);
        Jvm second = new Jvm(Jdk.V25, Files.createDirectory(directory.resolve("second"))).recording(options);
        long secondPid;
        try (Child one = first.start("pause", "marks:10")) {
            one.awaitLine("paused");
            try (Child two = second.start("marks:10", "pause")) {
                secondPid = two.pid();
                two.awaitLine("paused");
                one.finish().quietOutput();
                two.finish().quietOutput();
            }
        }

        Recorded earlier = first.recorded();
        for (Recorded recorded : List.of(earlier, second.recorded())) {
            Probes.assertMarks(recorded, "bpf.Call", "syscall:lseek", "arg1");
            Probes.assertMarks(recorded, "bpf.Probe", "uprobe:libc:lseek64", "arg1");
            assertThat(recorded.events("bpf.marks.samples")).hasSize(10);
        }
        assertThat(earlier.where("bpf.ProgramLoad", "loaderPid", (int) secondPid))
                .anyMatch(load -> "on_lseek".equals(load.getString("programName")))
                .noneMatch(load -> load.getBoolean("own"));
    }

    @Test
    void aSpringBootJarRunsBesideAnotherAgentAndASecondCopyOfThisOne() throws Exception {
        Path copy = Files.copy(Built.JAR, directory.resolve("copy.jar"));
        Path other = jar("other.jar", "Premain-Class: " + OwnJna.class.getName() + "\nCan-Retransform-Classes: true\n");
        Path app = jar(
                "app.jar",
                "Main-Class: " + JarLauncher.class.getName() + "\nStart-Class: " + OwnJna.Main.class.getName() + "\n");
        try (FileSystem agent = FileSystems.newFileSystem(other);
                FileSystem boot = FileSystems.newFileSystem(app, Map.of("noCompression", true));
                FileSystem loader = FileSystems.newFileSystem(homeOf(JarLauncher.class))) {
            copy(Built.TEST_CLASSES, agent.getPath("/"), "dev/bpfjfr/it/apps/OwnJna(\\$1)?.class");
            copy(loader.getPath("/"), boot.getPath("/"), "org/.*|META-INF/services/.*");
            copy(Built.TEST_CLASSES, boot.getPath("/BOOT-INF/classes"), "dev/bpfjfr/it/apps/.*");
            Files.copy(
                    homeOf(com.sun.jna.Native.class),
                    Files.createDirectories(boot.getPath("/BOOT-INF/lib")).resolve("jna.jar"));
        }

        Child.Result result = Child.run(
                directory,
                Jdk.V17.tool("java"),
                "-Djna.tmpdir=" + directory,
                "-javaagent:" + Built.JAR + "=file=recording.jfr," + Built.load("marks"),
                "-javaagent:" + copy + "=" + Built.load("marks"),
                "-javaagent:" + other,
                "-jar",
                app,
                "threads:10:1");

        assertThat(result.status()).as(result.err()).isZero();
        assertThat(result.out()).startsWith("true\n").contains("BOOT-INF/lib/jna.jar");
        assertThat(result.err()).hasLineCount(1).contains("Cannot start twice");
        assertThat(Recorded.read(directory.resolve("recording.jfr")).events("bpf.marks.marks"))
                .hasSize(10)
                .allMatch(mark -> ("marker-" + mark.getLong("number")).equals(Recorded.threadName(mark)));
    }

    private Path jar(String name, String attributes) throws IOException {
        Manifest manifest =
                new Manifest(new ByteArrayInputStream(("Manifest-Version: 1.0\n" + attributes).getBytes(UTF_8)));
        new JarOutputStream(Files.newOutputStream(directory.resolve(name)), manifest).close();
        return directory.resolve(name);
    }

    private static void copy(Path from, Path to, String pattern) throws IOException {
        try (Stream<Path> tree = Files.walk(from)) {
            for (Path file : tree.filter(Files::isRegularFile).toList()) {
                String name = from.relativize(file).toString();
                if (name.matches(pattern)) {
                    Files.createDirectories(to.resolve(name).getParent());
                    Files.copy(file, to.resolve(name));
                }
            }
        }
    }

    private static Path homeOf(Class<?> type) throws URISyntaxException {
        return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
    }
}
