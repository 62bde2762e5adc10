package dev.bpfjfr.jfr.hotspot;

import org.jspecify.annotations.Nullable;

/** Finds a thread by its OS id, and takes its stack. */
public final class ThreadStacks {
    private final JavaThreads threads;
    private final LiveThreads live;
    private final StackTraces traces;

    ThreadStacks(JdkAccess jdk, JavaThreads threads, LiveThreads live) {
        this.threads = threads;
        this.live = live;
        traces = new StackTraces(jdk, true);
    }

    /** Whether the thread has a HotSpot {@code Thread} structure. One that is still starting does not. */
    public boolean isKnown(int tid) {
        return live.address(tid) != 0;
    }

    /** The Java thread with this OS id, or null for a thread that runs no Java code. This scans all threads. */
    public @Nullable Thread find(int tid) {
        long address = live.address(tid);
        for (Thread thread : JavaThreads.all()) {
            if (address != 0 && threads.address(thread) == address) {
                return thread;
            }
        }
        return null;
    }

    /** See {@link StackTraces#take}. */
    public StackTraces.Stack take(Thread thread) {
        return traces.take(thread);
    }
}
