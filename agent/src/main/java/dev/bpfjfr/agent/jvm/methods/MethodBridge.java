package dev.bpfjfr.agent.jvm.methods;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.jfr.hotspot.JdkAccess;
import dev.bpfjfr.linux.BpfException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/** Puts the two classes that instrumented code calls into {@code java.lang}. No class that uses them may load before. */
public final class MethodBridge {
    private MethodBridge() {}

    public static void define(JdkAccess jdk) throws BpfException {
        try {
            for (String name : List.of("BpfjfrCallEvent", "BpfjfrCalls")) {
                try (InputStream in = MethodBridge.class.getResourceAsStream("/java/lang/" + name + ".class")) {
                    jdk.defineInJavaLang(name, requireNonNull(in, name).readAllBytes());
                }
            }
        } catch (IOException | ReflectiveOperationException e) {
            throw new BpfException("instrument methods", "this JDK is too new (" + e + ")", "Upgrade bpfjfr.");
        }
    }
}
