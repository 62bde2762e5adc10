package dev.bpfjfr.agent.jvm.threads;

import org.jspecify.annotations.Nullable;

/** What the hooks know of a virtual thread's present wait or mount. Instants are on the clock of {@link System#nanoTime()}. */
public final class VirtualThreadState extends TimedThread {
    /** Null unless it is unmounted, for another reason than a yield. */
    public @Nullable VirtualWait wait;

    public long unmountedAt;

    /** 0 for no timeout, and negative for one of unknown length. */
    public long timeoutNanos;

    /** What it parks on. */
    public @Nullable Object blocker;

    /** The socket or channel that it is waiting for. */
    public @Nullable Object socket;

    /** Whether it has been submitted to the scheduler since it was last unmounted. */
    public boolean isSubmitted;

    public long submittedAt;
    public @Nullable Thread waker;

    /** The id of the thread that left it the monitor, or 0. */
    public long releaserId;

    /** When it could have run, had it got a carrier at once. */
    public long wokenAt;

    /** How long it has waited since its stack was last taken. */
    public long unsampledNanos;

    /** The middle of the wait that it is returning from, if its stack is wanted for that; else 0. */
    public long stackWantedAt;

    /** The span that it opens when it first runs. */
    public @Nullable Span task;

    @Override
    protected void clear() {
        super.clear();
        if (task != null) {
            task.abandon();
        }
        task = null;
        wait = null;
        stackWantedAt = 0;
        blocker = null;
        waker = null;
        releaserId = 0;
        socket = null;
        isSubmitted = false;
        unsampledNanos = 0;
    }
}
