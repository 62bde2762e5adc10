package dev.bpfjfr.collector.attach;

import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * What a JVM runs, as far as its command line says. Its files are not trusted, so no jar or argument file is opened.
 *
 * @param main the jar, class or module, or else the launcher's name
 * @param firstArgument the one that follows {@code main}, or empty
 */
record JavaCommand(Kind kind, String main, String firstArgument) {
    enum Kind {
        /** One of the JDK's tools, or {@code java} when it only prints something. */
        TOOL,
        JAR,
        OTHER
    }

    private static final int MAX_NAME = 100;
    private static final Pattern RELEASED_JAR = Pattern.compile("bpfjfr(-\\d.*)?\\.jar");

    private static final Set<String> JDK_TOOLS = words("""
            jar jarsigner javac javadoc javap jcmd jconsole jdb jdeprscan jdeps jfr jhsdb jimage jinfo jlink jmap jmod
            jnativescan jpackage jps jrunscript jshell jstack jstat jstatd jwebserver keytool rmiregistry serialver""");

    private static final Set<String> OPTIONS_THAT_EXIT = words("""
            -version --version -? -h -help --help -X --help-extra --list-modules -d --describe-module --dry-run
            --validate-modules -Xshare:dump""");

    private static final Set<String> OPTIONS_WITH_VALUE = words("""
            -cp -classpath --class-path -p --module-path --upgrade-module-path --add-modules --limit-modules --add-reads
            --add-exports --add-opens --patch-module --enable-native-access --source""");

    private static Set<String> words(String text) {
        return Set.of(text.split("\\s+", -1));
    }

    /**
     * @param launcher the process's name
     * @param commandLine as in {@code /proc/PID/cmdline}
     */
    static JavaCommand parse(String launcher, String commandLine) {
        if (!launcher.equals("java")) {
            // A custom launcher's options mean something else.
            return new JavaCommand(JDK_TOOLS.contains(launcher) ? Kind.TOOL : Kind.OTHER, launcher, "");
        }
        List<String> words = List.of(commandLine.split("\0", -1));
        boolean jar = false;
        boolean afterArgumentFile = false;
        for (int i = 1; i < words.size(); i++) {
            String word = words.get(i);
            String next = i + 1 < words.size() ? words.get(i + 1) : "";
            if (word.startsWith("@")) {
                afterArgumentFile = true;
            } else if (word.equals("-jar")) {
                jar = true;
            } else if (OPTIONS_WITH_VALUE.contains(word)) {
                i++;
            } else if (word.equals("-m") || word.equals("--module")) {
                return ofModule(next);
            } else if (word.startsWith("--module=")) {
                return ofModule(word.substring(word.indexOf('=') + 1));
            } else if (jar || !afterArgumentFile) {
                // Otherwise the file may have named the main class, and then this word is the application's.
                if (OPTIONS_THAT_EXIT.contains(word)) {
                    return new JavaCommand(Kind.TOOL, launcher, "");
                } else if (!word.isEmpty() && !word.startsWith("-")) {
                    return new JavaCommand(jar ? Kind.JAR : Kind.OTHER, word, next);
                }
            }
        }
        return new JavaCommand(Kind.OTHER, launcher, "");
    }

    private static JavaCommand ofModule(String module) {
        return new JavaCommand(
                module.startsWith("jdk.") || module.startsWith("java.") ? Kind.TOOL : Kind.OTHER, module, "");
    }

    boolean isTool() {
        return kind == Kind.TOOL;
    }

    /** A renamed copy can share a name such as app.jar with the application, so it must also run one of our commands. */
    boolean isBpfjfr(String ownJar, List<String> ownCommands) {
        String file = main.substring(main.lastIndexOf('/') + 1);
        return kind == Kind.JAR
                && (RELEASED_JAR.matcher(file).matches()
                        || (file.equals(ownJar) && ownCommands.contains(firstArgument)));
    }

    /** For messages. The other arguments may hold secrets. */
    String shortName() {
        String name = main.length() <= MAX_NAME ? main : "..." + main.substring(main.length() - MAX_NAME);
        return name.replace('\n', '?');
    }
}
