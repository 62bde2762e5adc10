package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Recorded;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A {@code -javaagent} in the environment reaches every JVM that starts there. */
class InheritedOptionIT {
    private static final String AGENT = "-javaagent:" + Built.JAR + "=file=app.jfr,wait=on,stalls=off,programs=off";

    @TempDir
    Path directory;

    private Child.Result inherit(String variable, Object... command) throws Exception {
        return Child.run(
                directory,
                Stream.concat(Stream.of("env", variable + "=" + AGENT), Stream.of(command))
                        .toArray());
    }

    @ParameterizedTest
    @CsvSource({"V17, JAVA_TOOL_OPTIONS", "V25, JAVA_TOOL_OPTIONS", "V17, JDK_JAVA_OPTIONS", "V25, _JAVA_OPTIONS"})
    void toolsAndOurCommandsStayUntraced(Jdk jdk, String variable) throws Exception {
        Path file = Files.writeString(directory.resolve("app.jfr"), "earlier");
        for (List<String> command : List.of(
                List.of(jdk.tool("keytool"), "-help"),
                List.of(jdk.tool("jcmd"), "-h"),
                List.of(jdk.tool("javac"), "-version"),
                List.of(jdk.tool("java"), "-version"),
                List.of(jdk.tool("java"), "-jar", Built.JAR.toString(), "explain", "--help"))) {
            Child.Result result = inherit(variable, command.toArray());

            assertThat(result.status()).as(result.err()).isZero();
            assertThat(result.err()).doesNotContain("bpfjfr: ");
            assertThat(file).as("after %s", command).hasBinaryContent("earlier".getBytes());
        }
    }

    @ParameterizedTest
    @CsvSource({"V17, JDK_JAVA_OPTIONS", "V25, JAVA_TOOL_OPTIONS"})
    void anApplicationIsTracedEvenIfTheCompilerLaunchesIt(Jdk jdk, String variable) throws Exception {
        Files.writeString(directory.resolve("App.java"), "class App { public static void main(String[] a) {} }");

        assertThat(inherit(variable, jdk.tool("java"), "App.java").status()).isZero();

        assertThat(Recorded.read(directory.resolve("app.jfr")).texts("jdk.JVMInformation", "javaArguments"))
                .isNotEmpty()
                .allMatch(arguments -> arguments.endsWith("App.java"));
    }

    @Test
    void aToolIsTracedIfItsOwnCommandLineSaysSo() throws Exception {
        String own = "-J" + AGENT.replace("app.jfr", "tool.jfr");

        Child.Result result = inherit("JAVA_TOOL_OPTIONS", Jdk.V17.tool("javac"), own, "-version");

        assertThat(result.err()).doesNotContain("bpfjfr: ");
        assertThat(Recorded.read(directory.resolve("tool.jfr"))
                        .feature("record")
                        .getBoolean("active"))
                .isTrue();
        assertThat(directory.resolve("app.jfr")).doesNotExist();
    }
}
