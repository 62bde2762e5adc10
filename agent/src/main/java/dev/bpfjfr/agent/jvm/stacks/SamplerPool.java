package dev.bpfjfr.agent.jvm.stacks;

import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** Starts the threads that take stacks, so that one is free to take over the detector. */
final class SamplerPool {
    static final int MAX_THREADS = 8;

    /** The JVM prints a warning for each thread that it cannot start. */
    static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(30);

    private final Consumer<String> startThread;
    private final LongSupplier nanoTime;
    private int started;
    private int free;
    private long nextStart;

    /** @param startThread is given the thread's name */
    SamplerPool(Consumer<String> startThread, LongSupplier nanoTime) {
        this.startThread = startThread;
        this.nanoTime = nanoTime;
        nextStart = nanoTime.getAsLong();
    }

    /** The threads start each other, so only the first needs this. */
    synchronized void startIfNone() {
        if (started == 0) {
            start();
        }
    }

    /** For the thread that is about to run the detector. */
    synchronized void startSuccessorIfNone() {
        if (free == 1 && started < MAX_THREADS) {
            start();
        }
    }

    synchronized void setBusy(boolean busy) {
        free += busy ? -1 : 1;
    }

    private void start() {
        if (nanoTime.getAsLong() - nextStart < 0) {
            return;
        }
        try {
            startThread.accept("bpfjfr-stacks-" + (started + 1));
            started++;
            free++;
        } catch (OutOfMemoryError e) {
            // This is how the JVM reports a limit on threads, which may be lifted.
            nextStart = nanoTime.getAsLong() + RETRY_NANOS;
        }
    }
}
