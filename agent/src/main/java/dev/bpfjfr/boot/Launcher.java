package dev.bpfjfr.boot;

import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.InvocationTargetException;
import org.jspecify.annotations.Nullable;

/** The jar's entry points. They hand over to code in a private class loader at once. */
public final class Launcher {
    private static boolean agentStarted;
    private static @Nullable Instrumentation commandInstrumentation;

    private Launcher() {}

    public static void premain(@Nullable String options, Instrumentation instrumentation) {
        if (agentStarted) {
            System.err.println("bpfjfr: Cannot start twice in one JVM: ignoring the second -javaagent. Join the"
                    + " options in one, and check JAVA_TOOL_OPTIONS.");
            return;
        }
        agentStarted = true;
        try {
            PrivateLoader.create()
                    .loadClass("dev.bpfjfr.agent.Agent")
                    .getMethod("start", String.class, Instrumentation.class)
                    .invoke(null, options == null ? "" : options, instrumentation);
        } catch (Throwable e) {
            // An exception from here would abort the JVM.
            Throwable cause = e instanceof InvocationTargetException ? e.getCause() : e;
            System.err.println("bpfjfr: Cannot start: " + cause + ". The application runs without the agent.");
        }
    }

    /** The JVM calls this before {@link #main} when the jar is run with {@code -jar}. */
    public static void agentmain(@Nullable String unused, Instrumentation instrumentation) {
        commandInstrumentation = instrumentation;
    }

    public static void main(String[] arguments) throws IOException, ReflectiveOperationException {
        Object status = PrivateLoader.create()
                .loadClass("dev.bpfjfr.agent.cli.Main")
                .getMethod("run", String[].class, Instrumentation.class)
                .invoke(null, arguments, commandInstrumentation);
        System.exit((Integer) status);
    }
}
