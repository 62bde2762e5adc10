package dev.bpfjfr.jfr.hotspot;

/**
 * The tick rate that JFR writes into recordings, and that readers divide by. Where ticks are TSC cycles, HotSpot may take
 * it from the processor's name: a "2.60GHz" Xeon whose TSC runs at 2.594 GHz makes every duration read 0.2% short.
 */
public final class JfrFrequency {
    private JfrFrequency() {}

    /** In ticks per nanosecond; 0 if this JDK does not say. */
    public static double declared(JdkAccess jdk) {
        try {
            return (double) jdk.jfrMethod("getTimeConversionFactor").invokeWithArguments();
        } catch (Throwable e) {
            // Time spans then stay on the kernel's clock.
            return 0;
        }
    }
}
