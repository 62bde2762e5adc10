package dev.bpfjfr.protocol;

import java.util.concurrent.locks.LockSupport;

/**
 * What an agent thread does after an {@link OutOfMemoryError}. The application may recover, so the thread goes on; but
 * each failed allocation costs the application a full collection, so it waits first. Make one in advance, because no
 * class can be loaded while the heap is full.
 */
public final class OutOfMemoryBackoff {
    private static final long PAUSE_NANOS = 500_000_000;

    public OutOfMemoryBackoff() {
        // Returns at once, and links the call while there is memory for that.
        LockSupport.parkNanos(0);
    }

    public void pause() {
        LockSupport.parkNanos(PAUSE_NANOS);
    }
}
