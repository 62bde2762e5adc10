package dev.bpfjfr.linux.process;

import dev.bpfjfr.linux.BpfException;

/** Starts the agent's threads. */
public final class Threads {
    private Threads() {}

    /** At a limit on threads the JVM throws {@link OutOfMemoryError}, which would be mistaken for a full heap. */
    public static void startDaemon(Thread thread) throws BpfException {
        try {
            thread.setDaemon(true);
            thread.start();
        } catch (OutOfMemoryError e) {
            throw new BpfException(
                    "start the thread " + thread.getName(),
                    "the JVM can create no more threads",
                    "Raise the cgroup's pids.max or 'ulimit -u', or free some memory.");
        }
    }
}
