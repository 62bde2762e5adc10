package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.apps.ChangingCode;
import dev.bpfjfr.it.apps.KnownStacks;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.Recorded;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import javax.tools.ToolProvider;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A copy is unwound some time after it was made. If its code has been replaced by then, it must give no stack. */
class StaleCodeIT {
    private static final int ROUNDS = 100;

    @TempDir
    static Path directory;

    @BeforeAll
    static void compile() throws Exception {
        for (int version = 0; version < ChangingCode.VERSIONS; version++) {
            Path folder = Files.createDirectory(directory.resolve("version" + version));
            for (String name : List.of("Changing", "Changing" + version)) {
                Path source = Files.writeString(folder.resolve(name + ".java"), ChangingCode.source(name, version));
                assertThat(ToolProvider.getSystemJavaCompiler()
                                .run(null, null, null, "--release", "17", source.toString()))
                        .isZero();
            }
        }
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
        manifest.getMainAttributes().putValue("Premain-Class", ChangingCode.class.getName());
        manifest.getMainAttributes().putValue("Can-Redefine-Classes", "true");
        new JarOutputStream(Files.newOutputStream(directory.resolve("other.jar")), manifest).close();
    }

    @ParameterizedTest
    @CsvSource({"V17,unload", "V25,unload", "V17,redefine", "V25,redefine"})
    void noStackNamesCodeThatCameLater(Jdk jdk, String change) throws Exception {
        Recorded recorded = new Jvm(jdk, directory)
                .flags("-javaagent:other.jar", "-XX:+UseSerialGC", "-Xmx64m")
                .recording("wait=on,programs=off,stalls=off,probe=syscall:lseek")
                .main(ChangingCode.class)
                .record(change, "" + ROUNDS);

        List<RecordedEvent> seeks = recorded.events("bpf.Call").stream()
                .filter(call -> call.getLong("arg1") >= KnownStacks.MARK)
                .toList();
        List<RecordedEvent> withStack = seeks.stream()
                .filter(seek -> seek.getString("javaStack") != null)
                .toList();
        System.out.printf("%s %s: %d of %d have a stack%n", jdk, change, withStack.size(), seeks.size());
        assertThat(seeks).hasSize(ROUNDS);
        assertThat(withStack).isNotEmpty().allSatisfy(seek -> {
            long version = (seek.getLong("arg1") - KnownStacks.MARK) % ChangingCode.VERSIONS;
            String name = change.equals("unload") ? "Changing" + version : "Changing";
            assertThat(seek.getString("javaStack").lines())
                    .containsSequence(name + ".inner:" + (version + 2), name + ".accept:" + (version + 3));
        });
    }
}
