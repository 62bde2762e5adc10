package dev.bpfjfr.it.apps;

import java.util.logging.LogManager;
import java.util.stream.Stream;

/** Prints what an application could notice of the agent. */
public final class Introspection {
    public static final class OwnManager extends LogManager {}

    private Introspection() {}

    public static void main(String[] arguments) {
        System.setProperty("java.util.logging.manager", OwnManager.class.getName());
        System.out.println("manager " + LogManager.getLogManager().getClass().getSimpleName());
        ClassLoader loader = Introspection.class.getClassLoader();
        System.out.println("visible "
                + Stream.of(
                                "com/sun/jna/Native",
                                "org/objectweb/asm/Type",
                                "picocli/CommandLine",
                                "com/google/gson/Gson",
                                "dev/bpfjfr/agent/Agent")
                        .filter(name -> loader.getResource(name + ".class") != null)
                        .toList());
        System.out.println("threads " + Thread.activeCount());
        System.out.println("open " + Object.class.getModule().isOpen("java.lang", Introspection.class.getModule()));
        System.out.println("properties "
                + System.getProperties().stringPropertyNames().stream()
                        .filter(name -> name.startsWith("jn"))
                        .toList());
    }
}
