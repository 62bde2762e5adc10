package dev.bpfjfr.jfr.hotspot;

/**
 * The tick rate that JFR writes into recordings, and that readers divide by. It can be inaccurate: where ticks are TSC
 * cycles, HotSpot may parse it from the processor's brand string. On a "2.60GHz" Xeon whose TSC runs at 2.594 GHz,
 * every duration then reads 0.2% short.
 */
public final class JfrFrequency {
    private JfrFrequency() {}

    /** In ticks per nanosecond; 0 if this JDK does not say. */
    public static double declared(JdkAccess jdk) {
        try {
            return (double) jdk.jfrMethod("getTimeConversionFactor").invokeWithArguments();
        } catch (Throwable e) {
            // Time span fields are then written as the kernel measured them, without scaling.
            return 0;
        }
    }
}
