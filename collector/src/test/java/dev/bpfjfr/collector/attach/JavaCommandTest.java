package dev.bpfjfr.collector.attach;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JavaCommandTest {
    private static JavaCommand parse(String line) {
        return JavaCommand.parse(line.split(" ", -1)[0], line.replace(' ', '\0') + "\0");
    }

    private static boolean isBpfjfr(JavaCommand command) {
        return command.isBpfjfr("renamed.jar", List.of("attach", "report"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "java -Xmx1g -Dpassword=secret -jar /app.jar --token secret | /app.jar",
                "java -jar -Xmx1g app.jar | app.jar",
                "java -javaagent:bpfjfr.jar -jar app.jar report | app.jar",
                "java -cp bpfjfr.jar --add-opens a/b=c example.Main -version | example.Main",
                "java -showversion example.Main -jar bpfjfr.jar | example.Main",
                "java -p mods -m shop/example.Main -h | shop/example.Main",
                "java --module=shop | shop",
                "java --source 17 App.java | App.java",
                "java -jar bpfjfr-samples.jar | bpfjfr-samples.jar",
                "java -jar renamed.jar serve | renamed.jar",
                "java -jar other.jar report | other.jar",
                "java @arguments -h localhost secret | java",
                "java @arguments -jar app.jar | app.jar",
                "java -cp | java",
                "launcher -h localhost | launcher"
            })
    void anApplicationIsNamedWithoutItsArguments(String line, String name) {
        JavaCommand command = parse(line);

        assertThat(command.shortName()).isEqualTo(name);
        assertThat(command.isTool()).isFalse();
        assertThat(isBpfjfr(command)).isFalse();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "jcmd 1 JFR.dump",
                "keytool -importcert",
                "java -version",
                "java -XX:+PrintFlagsFinal -cp app.jar --version",
                "java -m jdk.jcmd/sun.tools.jps.Jps",
                "java --module=jdk.jartool"
            })
    void aToolIsNoApplication(String line) {
        assertThat(parse(line).isTool()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "java -jar /opt/bpfjfr.jar attach",
                "java -Xmx64m -jar bpfjfr-1.2.jar --help",
                "java @arguments -jar bpfjfr.jar doctor",
                "java -jar /opt/renamed.jar report app.jfr"
            })
    void ourCommandsAreRecognised(String line) {
        assertThat(isBpfjfr(parse(line))).isTrue();
    }

    @Test
    void aNameCannotForgeALine() {
        assertThat(parse("java -jar app.jar\nDetached.").shortName()).isEqualTo("app.jar?Detached.");
    }

    @Test
    void aLongNameKeepsItsEnd() {
        assertThat(parse("java -jar " + "/long".repeat(1000) + "/app.jar").shortName())
                .hasSize(103)
                .startsWith("...")
                .endsWith("/app.jar");
    }
}
