package dev.bpfjfr.it.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Runs the {@code attach} command. */
public final class Attach {
    public static final String WAITING =
            "Waiting for a JVM to start in this PID namespace. For one in another, give its PID.";

    private Attach() {}

    public static String attached(Object pid) {
        return "Attached to " + pid + ". Press Ctrl-C to detach.";
    }

    /** For a command without a PID. Returns the one that it has found, once it has attached. */
    public static String awaitFound(Child attach, String name) throws Exception {
        String said = String.join("\n", attach.awaitLine("Press Ctrl-C to detach."));
        Matcher found = Pattern.compile("Found JVM (\\d+) \\((.*)\\)\\.").matcher(said);
        assertThat(found.find()).as(said).isTrue();
        assertThat(found.group(2)).isEqualTo(name);
        assertThat(said).endsWith("Attached to " + found.group(1) + ". ");
        return found.group(1);
    }

    public static List<String> command(long pid, String options, String... wrapper) {
        // A shell starts its background jobs with SIGINT ignored, and children inherit that.
        List<String> command = new ArrayList<>(List.of("env", "--default-signal=INT"));
        command.addAll(List.of(wrapper));
        command.addAll(List.of(
                Jdk.V17.tool("java"),
                "-XX:TieredStopAtLevel=1",
                "-jar",
                Built.JAR.toString(),
                "attach",
                Long.toString(pid),
                options));
        return command;
    }

    /** Returns once it has attached. */
    public static Child start(Path directory, long pid, String options, String... wrapper) throws Exception {
        Child attach = new Child(directory, command(pid, options, wrapper));
        try {
            attach.awaitLine(attached(pid));
            return attach;
        } catch (Exception | AssertionError e) {
            attach.close();
            throw e;
        }
    }

    /** Returns its message. */
    public static String refusal(Path directory, long pid, String options, String... wrapper) throws Exception {
        Child.Result result =
                Child.run(directory, command(pid, options, wrapper).toArray());
        assertThat(result.status()).as(result.err()).isOne();
        return result.err();
    }
}
