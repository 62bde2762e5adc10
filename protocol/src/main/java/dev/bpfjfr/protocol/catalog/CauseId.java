package dev.bpfjfr.protocol.catalog;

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

    public static final CauseId UNKNOWN = new CauseId("unknown");

    @Override
    public String toString() {
        return id;
    }
}
