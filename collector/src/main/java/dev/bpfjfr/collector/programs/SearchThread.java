package dev.bpfjfr.collector.programs;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Resource;
import dev.bpfjfr.linux.process.Threads;
import dev.bpfjfr.protocol.OutOfMemoryBackoff;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Runs the searches in turns. They take kernel locks that others can hold for seconds, which the poller cannot wait for. */
final class SearchThread implements Resource {
    private static final long WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long BUDGET_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final List<SearchJob<?>> jobs;
    private final Runnable wakePoller;
    private final Thread thread = new Thread(this::run, "bpfjfr-search");
    private final AtomicBoolean news = new AtomicBoolean();
    private final OutOfMemoryBackoff backoff = new OutOfMemoryBackoff();
    private volatile boolean closed;
    private volatile @Nullable Throwable failure;

    SearchThread(List<SearchJob<?>> jobs, Runnable wakePoller) {
        this.jobs = jobs;
        this.wakePoller = wakePoller;
    }

    /** Call it before the poller raises its priority, which a new thread inherits. */
    void start() throws BpfException {
        Threads.startDaemon(thread);
    }

    void wake() {
        if (jobs.stream().anyMatch(SearchJob::hasWork)) {
            LockSupport.unpark(thread);
        }
    }

    /** Gives the searches a moment to end. */
    void await() {
        awaitBriefly(() -> jobs.stream().noneMatch(SearchJob::isRunnable));
    }

    private void awaitBriefly(BooleanSupplier done) {
        long start = System.nanoTime();
        while (thread.isAlive() && !done.getAsBoolean() && System.nanoTime() - start < WAIT_NANOS) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
        }
    }

    /** Whether a search has ended since the last call. */
    boolean takeNews() {
        return news.get() && news.getAndSet(false);
    }

    /** The bug that ended the thread. */
    @Nullable
    Throwable failure() {
        return failure;
    }

    private void run() {
        while (!closed && failure == null) {
            try {
                takeTurns();
            } catch (OutOfMemoryError e) {
                backoff.pause();
            } catch (RuntimeException | Error e) {
                failure = e;
            }
        }
        jobs.forEach(SearchJob::end);
        announce();
    }

    private void takeTurns() {
        boolean worked = false;
        boolean waiting = false;
        for (SearchJob<?> job : jobs) {
            if (job.isRunnable()) {
                worked = true;
                advance(job);
            }
            waiting |= job.hasWork();
        }
        if (!worked) {
            LockSupport.parkNanos(waiting ? BUDGET_PAUSE_NANOS : Long.MAX_VALUE);
            // An interrupt from the application would make every later park return at once.
            Thread.interrupted();
        }
    }

    private void advance(SearchJob<?> job) {
        try {
            if (job.advance()) {
                announce();
            }
        } catch (OutOfMemoryError e) {
            job.end();
            throw e;
        }
    }

    /** Synchronized with {@link #close}, after which the poller's descriptor may be another file's. */
    private synchronized void announce() {
        if (!closed) {
            news.set(true);
            wakePoller.run();
        }
    }

    /** A thread that is stuck in the kernel is left to end by itself. It owns all that it uses. */
    @Override
    public void close() {
        synchronized (this) {
            closed = true;
        }
        LockSupport.unpark(thread);
        awaitBriefly(() -> false);
    }
}
