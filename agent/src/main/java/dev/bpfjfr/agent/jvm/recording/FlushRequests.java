package dev.bpfjfr.agent.jvm.recording;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** How a chunk's end has one of the agent's threads write what it holds. */
public final class FlushRequests {
    private static final long TIMEOUT_SECONDS = 2;

    private final Queue<CountDownLatch> waiting = new ConcurrentLinkedQueue<>();

    /** Wakes the thread, and waits until it has counted the request down. */
    public void request(Thread writer) {
        CountDownLatch done = new CountDownLatch(1);
        waiting.add(done);
        LockSupport.unpark(writer);
        try {
            done.await(TIMEOUT_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    public @Nullable CountDownLatch poll() {
        return waiting.poll();
    }

    /** Parks the writer, unless a request is waiting. */
    public void park(long nanos) {
        // The application may interrupt every thread, and a park would then return at once.
        Thread.interrupted();
        if (waiting.isEmpty()) {
            LockSupport.parkNanos(nanos);
        }
    }
}
