package dev.bpfjfr.protocol.catalog;

import org.jspecify.annotations.Nullable;

/** The stable name of something that a thread's time goes to. Each {@link StallCause} has one too. */
public record CauseId(String id) {
    public static final CauseId CPU = new CauseId("cpu");
    public static final CauseId RUN_QUEUE = new CauseId("run-queue");
    public static final CauseId THROTTLE = new CauseId("throttle");
    public static final CauseId PAGE_FAULT = new CauseId("page-fault");
    public static final CauseId RECLAIM = new CauseId("reclaim");
    public static final CauseId STOPPED = new CauseId("stopped");
    public static final CauseId KERNEL_LOCK = new CauseId("kernel-lock");
    public static final CauseId FILE = new CauseId("file");
    public static final CauseId SOCKET = new CauseId("socket");
    public static final CauseId PIPE = new CauseId("pipe");
    public static final CauseId LOCK = new CauseId("lock");
    public static final CauseId SLEEP = new CauseId("sleep");
    public static final CauseId PAUSE = new CauseId("pause");

    /** The work or the stalls of another thread. */
    public static final CauseId THREAD = new CauseId("thread");

    /** The server has seen the request, and no thread has taken it yet. */
    public static final CauseId ACCEPT_QUEUE = new CauseId("accept-queue");

    public static final CauseId EXECUTOR_QUEUE = new CauseId("executor-queue");

    /** A virtual thread is ready to run, and no carrier thread has taken it yet. */
    public static final CauseId CARRIER = new CauseId("carrier");

    public static final CauseId UNKNOWN = new CauseId("unknown");

    /** A thread parks on a lock or a semaphore to get it, and on anything else until another thread has done something. */
    public static CauseId ofParkingOn(String className) {
        return className.contains("Lock") || className.contains("Semaphore") || className.contains("Mutex")
                ? LOCK
                : THREAD;
    }

    // A record's own go through method handles, which are slow until they are compiled, and these are called all over.
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof CauseId cause && id.equals(cause.id);
    }

    @Override
    public int hashCode() {
        return id.hashCode();
    }

    @Override
    public String toString() {
        return id;
    }
}
