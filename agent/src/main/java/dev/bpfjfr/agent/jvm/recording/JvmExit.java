package dev.bpfjfr.agent.jvm.recording;

/** Flight Recorder stops its recordings and deletes its repository in a shutdown hook, while daemon threads still run. */
public final class JvmExit {
    private JvmExit() {}

    /** The JVM has no query for this, but refuses any change to its shutdown hooks from then on. */
    public static boolean hasBegun() {
        try {
            Runtime.getRuntime().removeShutdownHook(Thread.currentThread());
            return false;
        } catch (IllegalStateException e) {
            return true;
        }
    }
}
