package dev.bpfjfr.agent.jvm.methods;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Resource;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.perf.Counter;
import dev.bpfjfr.linux.perf.PerfEvent;
import dev.bpfjfr.linux.sys.Syscall;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A set of counters, opened for each thread when it first needs them. */
final class ThreadCounters implements Resource {
    /** Each thread takes a descriptor for each counter, out of the application's allowance. */
    private static final int MAX_THREADS = 256;

    private static final int SHARE_OF_DESCRIPTORS = 16;

    private static final int WORDS = 3;

    private final Map<Thread, List<PerfEvent>> opened = new ConcurrentHashMap<>();
    private final List<Counter> counters;
    private final Consumer<String> degrade;

    /** Keeps a descriptor from being closed, and its number reused, under a reader. */
    private final ReentrantReadWriteLock closing = new ReentrantReadWriteLock();

    private final long maxThreads;
    private boolean closed;
    /** Admitting a thread takes a lock. While the limit is reached, threads do not try again before this time. */
    private volatile long fullUntil = System.nanoTime();

    /** @throws BpfException if the calling thread cannot open them */
    ThreadCounters(List<Counter> counters, Consumer<String> degrade) throws BpfException {
        this.counters = counters;
        this.degrade = degrade;
        maxThreads = Math.min(MAX_THREADS, Syscall.descriptorLimit() / SHARE_OF_DESCRIPTORS / counters.size());
        open().forEach(PerfEvent::close);
    }

    private List<PerfEvent> open() throws BpfException {
        try (Resources owner = new Resources()) {
            List<PerfEvent> events = new ArrayList<>();
            for (Counter counter : counters) {
                events.add(owner.own(counter.openOnCurrentThread()));
            }
            owner.transfer();
            return events;
        }
    }

    /** The calling thread's counters, or null if it has none. */
    long @Nullable [][] read() {
        closing.readLock().lock();
        try {
            List<PerfEvent> events = opened.get(Thread.currentThread());
            events = events != null || closed || System.nanoTime() - fullUntil < 0 ? events : admit();
            if (events == null) {
                return null;
            }
            long[][] readings = new long[events.size()][];
            for (int i = 0; i < readings.length; i++) {
                readings[i] = Objects.requireNonNullElse(events.get(i).read(WORDS), new long[WORDS]);
            }
            return readings;
        } finally {
            closing.readLock().unlock();
        }
    }

    private synchronized @Nullable List<PerfEvent> admit() {
        for (Thread thread : List.copyOf(opened.keySet())) {
            if (!thread.isAlive()) {
                requireNonNull(opened.remove(thread)).forEach(PerfEvent::close);
            }
        }
        if (opened.size() >= maxThreads) {
            fullUntil = System.nanoTime() + TimeUnit.SECONDS.toNanos(1);
            degrade.accept("Cannot read a method's counters on more than " + maxThreads
                    + " threads at once: calls on the others have none. Name fewer methods.");
            return null;
        }
        List<PerfEvent> events = List.of();
        try {
            events = open();
        } catch (BpfException e) {
            degrade.accept(String.valueOf(e.getMessage()));
        }
        opened.put(Thread.currentThread(), events);
        return events;
    }

    /** How far a counter moved, scaled up if it took turns on the PMU; null if it did not run. */
    static @Nullable Long change(long[] before, long[] after) {
        long value = after[0] - before[0];
        long enabled = after[1] - before[1];
        long running = after[2] - before[2];
        return running <= 0 ? null : running >= enabled ? value : Math.round(value * ((double) enabled / running));
    }

    @Override
    public void close() {
        closing.writeLock().lock();
        try {
            closed = true;
            opened.values().forEach(events -> events.forEach(PerfEvent::close));
            opened.clear();
        } finally {
            closing.writeLock().unlock();
        }
    }
}
