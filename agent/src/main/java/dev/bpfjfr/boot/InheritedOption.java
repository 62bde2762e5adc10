package dev.bpfjfr.boot;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.jar.JarFile;
import java.util.jar.Manifest;

/**
 * A {@code -javaagent} in the environment is meant for the application, but reaches every JVM that is started there.
 * This class is also compiled for Java 8.
 */
final class InheritedOption {
    private static final String[] VARIABLES = {"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"};
    private static final String LAUNCHER = "dev.bpfjfr.boot.Launcher";

    private InheritedOption() {}

    /** Whether this JVM runs one of the JDK's tools or of our commands, and has these options only by inheritance. */
    static boolean reachedATool(String options) {
        return mayBeInEnvironment() && (isJdkTool() || runsNoClass() || isOurCommand()) && !isOnCommandLine(options);
    }

    private static boolean mayBeInEnvironment() {
        for (String variable : VARIABLES) {
            String value = System.getenv(variable);
            // The last two name a file of further options.
            if (value != null
                    && (value.contains("-javaagent:") || value.contains("@") || value.contains("VMOptionsFile"))) {
                return true;
            }
        }
        return false;
    }

    /** Each tool's launcher starts a module of the JDK. {@code java App.java} does not, though it runs the compiler. */
    private static boolean isJdkTool() {
        String module = System.getProperty("jdk.module.main", "");
        return module.startsWith("jdk.") || module.startsWith("java.");
    }

    /** As {@code java -version} in a start script. A JVM that another program embeds has no command either. */
    private static boolean runsNoClass() {
        return "SUN_STANDARD".equals(System.getProperty("sun.java.launcher"))
                && System.getProperty("sun.java.command", "").isEmpty();
    }

    /** With {@code -jar}, the jar is the class path and begins the command. It may be another copy than the agent's. */
    private static boolean isOurCommand() {
        String classPath = System.getProperty("java.class.path", "");
        return System.getProperty("sun.java.command", "").startsWith(classPath) && isOurJar(classPath);
    }

    private static boolean isOurJar(String path) {
        try (JarFile jar = new JarFile(path, false)) {
            Manifest manifest = jar.getManifest();
            return manifest != null
                    && LAUNCHER.equals(manifest.getMainAttributes().getValue("Main-Class"));
        } catch (IOException e) {
            return false;
        }
    }

    /** The JVM's own list of its arguments does not tell where each came from. */
    private static boolean isOnCommandLine(String options) {
        try {
            String line = new String(Files.readAllBytes(Paths.get("/proc/self/cmdline")), Charset.defaultCharset());
            for (String argument : line.split("\0", -1)) {
                int equals = argument.indexOf('=');
                if ((argument.startsWith("-javaagent:") || argument.startsWith("-J-javaagent:"))
                        && options.equals(equals < 0 ? "" : argument.substring(equals + 1))
                        && isOurJar(argument.substring(
                                argument.indexOf(':') + 1, equals < 0 ? argument.length() : equals))) {
                    return true;
                }
            }
            return false;
        } catch (IOException e) {
            // This is not Linux, where nothing could be traced anyway.
            return false;
        }
    }
}
