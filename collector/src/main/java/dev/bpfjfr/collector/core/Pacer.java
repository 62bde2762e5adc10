package dev.bpfjfr.collector.core;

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

    void watch(int fd) throws BpfException {
        epoll.watch(fd);
    }

    /** No ring fills faster than a byte a nanosecond, so a pause of as many nanoseconds as it has bytes is safe. */
    void keepUpWith(int ringBytes) {
        pauseNanos = Math.min(pauseNanos, ringBytes);
    }

    /**
     * After an empty pass, sleeps until there is news. After any other, lets a batch build up: a reader that keeps
     * catching up costs the traced thread a wake-up for each record. With a probe on system calls, it would also keep
     * reading records of its own.
     *
     * @param spareNanos how long the sources can go without a drain, unless one of them wakes the poller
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
