package dev.bpfjfr.samples;

import java.io.IOException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Holds its lock while it syncs the journal, so a reader waits for the disk too.
 *
 * <p>In a real service the two meet by chance. Here each append and one read wait for each other, so that they meet
 * however fast the disk is, and however busy the machine.
 */
final class Ledger {
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(30);

    private final ReentrantLock lock = new ReentrantLock();
    private final Semaphore appendHasLock = new Semaphore(0);
    private final Journal journal;

    Ledger(Journal journal) {
        this.journal = journal;
    }

    /** Returns the nanoseconds that it slept in fsync. */
    long append() throws IOException, InterruptedException {
        lock.lock();
        try {
            appendHasLock.release();
            journal.write();
            awaitReader();
            return journal.sync();
        } finally {
            lock.unlock();
        }
    }

    private void awaitReader() throws IOException, InterruptedException {
        long start = System.nanoTime();
        while (!lock.hasQueuedThreads()) {
            if (System.nanoTime() - start > PATIENCE_NANOS) {
                throw new IOException("No read came to meet this append");
            }
            Thread.sleep(1);
        }
    }

    /** Returns the nanoseconds that it slept until it had the lock. */
    long read() throws IOException, InterruptedException {
        if (!appendHasLock.tryAcquire(PATIENCE_NANOS, TimeUnit.NANOSECONDS)) {
            throw new IOException("No append came to meet this read");
        }
        ThreadClock start = ThreadClock.now();
        lock.lock();
        try {
            return start.asleepSince();
        } finally {
            lock.unlock();
        }
    }
}
