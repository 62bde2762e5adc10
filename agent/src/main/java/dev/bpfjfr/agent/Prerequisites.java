package dev.bpfjfr.agent;

import dev.bpfjfr.jfr.hotspot.JdkAccess;
import dev.bpfjfr.jfr.hotspot.NativeAccess;
import dev.bpfjfr.linux.Architecture;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.sys.Jna;
import jdk.jfr.FlightRecorder;

/** What no feature can do without. */
public final class Prerequisites {
    private Prerequisites() {}

    public static void checkPlatform() throws BpfException {
        if (Architecture.detect() == null) {
            throw new BpfException(
                    "trace the kernel",
                    "this is " + System.getProperty("os.name") + " on " + System.getProperty("os.arch"),
                    "bpfjfr needs Linux on x86-64 or arm64.");
        } else if (ModuleLayer.boot().findModule("jdk.jfr").isEmpty() || !FlightRecorder.isAvailable()) {
            throw new BpfException(
                    "record", "this JVM has no Flight Recorder", "Use a HotSpot JVM with the jdk.jfr module.");
        }
    }

    /** Makes native calls possible. Nothing may touch JNA before this. */
    public static void enableNativeCalls(JdkAccess jdk) throws BpfException {
        String action = "call the kernel";
        try {
            if (!NativeAccess.enable(jdk)) {
                throw new BpfException(
                        action,
                        "the JVM runs with --illegal-native-access=deny",
                        "Add --enable-native-access=ALL-UNNAMED.");
            }
            Jna.load();
        } catch (ReflectiveOperationException e) {
            throw new BpfException(action, "this JDK is too new (" + e + ")", "Upgrade bpfjfr.");
        }
    }
}
