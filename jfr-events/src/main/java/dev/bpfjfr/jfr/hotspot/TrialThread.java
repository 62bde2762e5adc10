package dev.bpfjfr.jfr.hotspot;

import dev.bpfjfr.jfr.hotspot.unwind.Refusal;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** A thread that waits below known frames, for the unwinder to be checked on. */
final class TrialThread implements AutoCloseable {
    /** Enough that a continuation leaves most of them on the heap when it goes on. */
    static final int DEPTH = 24;

    static final String FRAME = TrialThread.class.getName() + ".descend:";

    private static final long TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(30);
    private static final long POLL_NANOS = 100_000;

    final Thread thread;
    private volatile boolean hasArrived;
    private volatile boolean isOver;

    interface Body {
        void run(TrialThread trial) throws ReflectiveOperationException;
    }

    /** Returns once the body has called {@link #rest}, and has stopped there. */
    TrialThread(Body body) throws Refusal {
        thread = new Thread(() -> run(body), "bpfjfr-probe");
        thread.setDaemon(true);
        thread.start();
        long start = System.nanoTime();
        while (!hasArrived || thread.getState() != Thread.State.WAITING) {
            if (!thread.isAlive() || System.nanoTime() - start > TIMEOUT_NANOS) {
                close();
                throw new Refusal("a trial thread did not come to rest");
            }
            LockSupport.parkNanos(POLL_NANOS);
        }
    }

    private void run(Body body) {
        try {
            body.run(this);
        } catch (ReflectiveOperationException | RuntimeException e) {
            // The constructor sees that the thread has ended.
        }
    }

    static void descend(int depth, Runnable innermost) {
        if (depth > 1) {
            descend(depth - 1, innermost);
        } else {
            innermost.run();
        }
    }

    void rest() {
        // The first call of a native method runs other Java code, to link it.
        LockSupport.parkNanos(1);
        hasArrived = true;
        while (!isOver) {
            LockSupport.park();
        }
    }

    @Override
    public void close() {
        isOver = true;
        LockSupport.unpark(thread);
    }
}
