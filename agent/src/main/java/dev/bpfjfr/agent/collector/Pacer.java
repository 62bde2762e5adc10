package dev.bpfjfr.agent.collector;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Resource;
import dev.bpfjfr.linux.sys.Epoll;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Decides when the poller looks at the rings again. */
final class Pacer implements Resource {
    /** For rings whose writers ask for no wake-up, and perf buffers below their watermark. */
    private static final int USUAL_SLEEP_MILLIS = 100;

    private static final long MAX_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(4);

    private final Epoll epoll;
    private long pauseNanos = MAX_PAUSE_NANOS;
    private long passBegan;

    Pacer() throws BpfException {
        epoll = new Epoll();
    }

    void watch(int fd, int capacity) throws BpfException {
        epoll.watch(fd);
        // No ring is filled at more than a byte a nanosecond.
        pauseNanos = Math.min(pauseNanos, capacity);
    }

    /**
     * After an empty pass, sleeps until there is news. After any other, lets a batch build up: a reader that keeps
     * catching up costs the traced thread a wake-up for each record, and can even chase its own system calls.
     *
     * @param spareNanos for how long no source needs a drain that it does not ask for
     */
    void awaitNextPass(boolean foundRecords, long spareNanos) {
        if (foundRecords) {
            LockSupport.parkNanos(pauseNanos - (System.nanoTime() - passBegan));
        } else {
            epoll.await((int) Math.max(USUAL_SLEEP_MILLIS, TimeUnit.NANOSECONDS.toMillis(spareNanos) + 1));
        }
        // An application may interrupt every thread that it finds, and parking would then never wait again.
        Thread.interrupted();
        passBegan = System.nanoTime();
    }

    void wake() {
        epoll.wake();
    }

    @Override
    public void close() {
        epoll.close();
    }
}
