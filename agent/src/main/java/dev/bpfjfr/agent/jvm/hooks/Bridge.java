package dev.bpfjfr.agent.jvm.hooks;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.jfr.hotspot.JdkAccess;
import dev.bpfjfr.linux.BpfException;
import java.io.IOException;
import java.io.InputStream;

/** Puts the classes that instrumented code calls into {@code java.lang}. No class that uses them may load before. */
public final class Bridge {
    private Bridge() {}

    public static void define(JdkAccess jdk, String... simpleNames) throws BpfException {
        try {
            for (String name : simpleNames) {
                try (InputStream in = Bridge.class.getResourceAsStream("/java/lang/" + name + ".class")) {
                    jdk.defineInJavaLang(name, requireNonNull(in, name).readAllBytes());
                }
            }
        } catch (IOException | ReflectiveOperationException e) {
            throw new BpfException("instrument methods", "this JDK is too new (" + e + ")", "Upgrade bpfjfr.");
        }
    }
}
