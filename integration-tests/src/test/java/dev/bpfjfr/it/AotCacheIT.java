package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.bpfjfr.it.apps.Identities;
import dev.bpfjfr.it.apps.Script;
import dev.bpfjfr.it.support.Attach;
import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Recorded;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A JVM that writes an AOT cache or a CDS archive ends with the application's status, and leaves a file that works. */
class AotCacheIT {
    private static final String AGENT = "-javaagent:" + Built.JAR + "=wait=on,programs=off,file=recording.jfr";

    @TempDir
    Path directory;

    /** HotSpot archives no class from a directory. */
    @BeforeEach
    void packApplication() {
        String jar = directory.resolve("app.jar").toString();
        String[] arguments = {"cf", jar, "-C", Built.TEST_CLASSES.toString(), "dev/bpfjfr/it/apps"};
        assertThat(ToolProvider.findFirst("jar").orElseThrow().run(System.out, System.err, arguments))
                .isZero();
    }

    private Child java(Jdk jdk, List<String> flags, Class<?> main, String... steps) throws Exception {
        List<String> command = new ArrayList<>(List.of(jdk.tool("java"), "-XX:-CreateCoredumpOnCrash"));
        command.addAll(flags);
        command.addAll(List.of("-cp", "app.jar", main.getName()));
        command.addAll(List.of(steps));
        return new Child(directory, command);
    }

    private Child.Result run(Jdk jdk, List<String> flags, Class<?> main, String... steps) throws Exception {
        try (Child child = java(jdk, flags, main, steps)) {
            return child.finish();
        }
    }

    @Test
    void aTrainingRunLeavesACacheThatTheAgentRunsWith() throws Exception {
        assumeTrue(Jdk.V25.feature() >= 25);
        String methods = ",method=java.util.ArrayList#size,method=" + Script.class.getName() + "#pause";

        Child.Result training =
                run(Jdk.V25, List.of("-XX:AOTCacheOutput=app.aot", AGENT + methods), Script.class, "exit:7");

        assertThat(training.status()).as(training.out()).isEqualTo(7);
        assertThat(training.err().lines().filter(line -> line.startsWith("bpfjfr:")))
                .singleElement()
                .asString()
                .contains("Cannot instrument java.util.ArrayList: the JVM is writing an AOT cache");
        assertThat(run(Jdk.V25, List.of("-XX:AOTMode=on", "-XX:AOTCache=app.aot", AGENT), Script.class, "hello")
                        .quietOutput())
                .isEqualTo("hello\n");
        assertThat(recorded().feature("event-thread").getString("reason")).isNull();
    }

    @Test
    void aTrainingRunNamesNoWrongThreadAlthoughExitsGoUnnoticed() throws Exception {
        assumeTrue(Jdk.V25.feature() >= 25);
        List<String> flags = List.of("-XX:AOTMode=record", "-XX:AOTConfiguration=app.conf", AGENT);

        run(Jdk.V25, flags, Identities.class, "main-returns").quietOutput();

        Recorded recorded = recorded();
        assertThat(directory.resolve("app.conf")).isNotEmptyFile();
        assertThat(recorded.feature("event-thread").getString("reason")).contains("writing an AOT cache");
        assertThat(recorded.on("survivor", "kernel.ThreadSummary")).isNotEmpty();
        assertThat(recorded.on("DestroyJavaVM", "kernel.ThreadSummary")).isEmpty();
    }

    /** HotSpot refuses every -javaagent together with this option, but not one that comes later. */
    @Test
    void aDynamicArchiveSurvivesAttach() throws Exception {
        try (Child app = java(Jdk.V17, List.of("-XX:ArchiveClassesAtExit=app.jsa"), Script.class, "pause", "exit:7")) {
            app.awaitLine("paused");
            try (Child attach = Attach.start(directory, app.pid(), "programs=off")) {
                assertThat(app.finish().status()).isEqualTo(7);
                attach.finish().quietOutput();
            }
        }

        assertArchiveWorks(Jdk.V17, List.of());
    }

    @ParameterizedTest
    @EnumSource
    void aStaticDumpIsLeftAlone(Jdk jdk) throws Exception {
        List<String> allow = List.of("-XX:+UnlockDiagnosticVMOptions", "-XX:+AllowArchivingWithJavaAgent");
        List<String> flags = new ArrayList<>(allow);
        flags.addAll(List.of("-Xshare:dump", "-XX:SharedArchiveFile=app.jsa", AGENT));

        Child.Result dump = run(jdk, flags, Script.class);

        assertThat(dump.status()).as(dump.out()).isZero();
        assertThat(directory.resolve("recording.jfr")).doesNotExist();
        assertArchiveWorks(jdk, allow);
    }

    private void assertArchiveWorks(Jdk jdk, List<String> more) throws Exception {
        List<String> flags = new ArrayList<>(more);
        flags.addAll(List.of("-Xshare:on", "-XX:SharedArchiveFile=app.jsa"));
        assertThat(run(jdk, flags, Script.class, "exit:7").status()).isEqualTo(7);
    }

    private Recorded recorded() throws Exception {
        return Recorded.read(directory.resolve("recording.jfr"));
    }
}
