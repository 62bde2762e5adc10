package dev.bpfjfr.boot;

import java.io.File;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.InvocationTargetException;
import org.jspecify.annotations.Nullable;

/** The jar's entry points. They hand over to a private class loader at once. This class is also compiled for Java 8. */
public final class Launcher {
    private static final String ATTACH = "attach:";

    private static boolean agentStarted;
    private static volatile @Nullable Runnable listenAgain;
    private static @Nullable Instrumentation commandInstrumentation;

    private Launcher() {}

    public static void premain(@Nullable String arguments, Instrumentation instrumentation) {
        String options = arguments == null ? "" : arguments;
        if (isInheritedByTool(options)) {
            return;
        } else if (agentStarted) {
            refuse(
                    options,
                    "Cannot start twice in one JVM: ignoring the second -javaagent. Join the options in one, and check"
                            + " JAVA_TOOL_OPTIONS.");
            return;
        }
        startAgent(options, false, instrumentation);
    }

    private static boolean isInheritedByTool(String options) {
        try {
            return InheritedOption.reachedATool(options);
        } catch (RuntimeException | Error e) {
            // Under a security manager, say. Starting the agent fails in the same way, and explains it.
            return false;
        }
    }

    private static void startAgent(String options, boolean forAttach, Instrumentation instrumentation) {
        agentStarted = true;
        try {
            listenAgain = (Runnable) PrivateLoader.create()
                    .loadClass("dev.bpfjfr.agent.Agent")
                    .getMethod("start", String.class, boolean.class, Instrumentation.class)
                    .invoke(null, options, forAttach, instrumentation);
        } catch (Throwable e) {
            // An exception from here would abort the JVM.
            refuse(options, "Cannot start: " + explain(e instanceof InvocationTargetException ? e.getCause() : e));
        }
    }

    private static String explain(@Nullable Throwable failure) {
        if (failure instanceof UnsupportedClassVersionError) {
            return "this is Java " + System.getProperty("java.version") + ". Use Java 17 or newer.";
        } else if (failure instanceof SecurityException) {
            return "a security manager forbids it. Grant the agent's jar java.security.AllPermission.";
        } else if (failure instanceof OutOfMemoryError) {
            return failure + ". Raise -Xmx, or for threads the cgroup's pids.max or 'ulimit -u'.";
        }
        return failure + ". Check that the agent's jar is whole.";
    }

    /** The option parser could not be loaded, so {@code strict=on} is recognised only in its plainest spelling. */
    private static void refuse(String options, String message) {
        System.err.println("bpfjfr: " + message);
        if (options.matches("(?is)(.*,)?\\s*strict\\s*=\\s*(on|true)\\s*(,.*)?")) {
            System.err.println("bpfjfr: Ending the JVM, because of strict=on.");
            System.exit(1);
        }
    }

    /** The JVM calls this when {@code attach} loads the agent, and before {@link #main} when the jar is run. */
    public static synchronized void agentmain(@Nullable String arguments, Instrumentation instrumentation) {
        if (arguments == null || !arguments.startsWith(ATTACH)) {
            commandInstrumentation = instrumentation;
            return;
        }
        try {
            // The copy of the jar that attach wrote for this JVM, which needs it for as long as it runs.
            new File(arguments.substring(ATTACH.length())).deleteOnExit();
        } catch (RuntimeException | Error e) {
            // If this threw, attach would delete a jar that is already on the class path.
            refuse("", "Cannot start: " + explain(e));
            return;
        }
        Runnable running = listenAgain;
        if (running == null) {
            // Also after a start that failed, as at a limit on threads.
            startAgent("", true, instrumentation);
            return;
        }
        try {
            running.run();
        } catch (RuntimeException | Error e) {
            refuse("", "Cannot start: " + explain(e));
        }
    }

    public static void main(String[] arguments) throws IOException, ReflectiveOperationException {
        Object status = PrivateLoader.create()
                .loadClass("dev.bpfjfr.agent.cli.Main")
                .getMethod("run", String[].class, Instrumentation.class)
                .invoke(null, arguments, commandInstrumentation);
        System.exit((Integer) status);
    }
}
