package dev.bpfjfr.agent;

import dev.bpfjfr.jfr.hotspot.JdkAccess;
import java.lang.instrument.Instrumentation;

/**
 * Recognises {@code java -Xshare:dump}, which calls agents but runs no application. Such a JVM may start no thread, so
 * that waiting for set-up would never end, and may crash on the classes that JFR changes.
 */
final class ArchiveDump {
    private ArchiveDump() {}

    static boolean isThisJvm(Instrumentation instrumentation) {
        // The option implies -Xint. Testing for that first spares every other JVM some class loading before main.
        return System.getProperty("java.vm.info", "").contains("interpreted mode")
                && new JdkAccess(instrumentation).jvmArguments().contains("-Xshare:dump");
    }
}
