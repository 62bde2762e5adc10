package dev.bpfjfr.agent.jvm.sampling;

import dev.bpfjfr.agent.jvm.threads.IdentityTable;
import dev.bpfjfr.protocol.threads.ThreadStates;
import dev.bpfjfr.protocol.threads.ThreadTotals;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Thread states from /proc. The application's threads call it, so it takes no lock. */
final class SampledStates implements ThreadStates {
    /** One costs about 3 microseconds. */
    private static final long READINGS_PER_SECOND = 1000;

    private static final long BURST_READINGS = 4000;

    private static final class Entry extends IdentityTable.Entry {
        @Nullable
        SampledThread thread;
    }

    private final IdentityTable<Entry> threads = new IdentityTable<>(Entry::new);
    private final AtomicReference<@Nullable SampledThread> activated = new AtomicReference<>();
    private final AtomicLong readings = new AtomicLong(BURST_READINGS);
    private final Runnable wakeSampler;
    private volatile @Nullable ThreadBean bean;
    private volatile boolean samplerIsIdle = true;
    private volatile boolean samplerHasTime;
    private long refilledAt = System.nanoTime();

    SampledStates(Runnable wakeSampler) {
        this.wakeSampler = wakeSampler;
    }

    /** Loads what the application's threads will need, which a JVM that has no requests is spared. */
    synchronized void prepare() {
        if (bean == null) {
            bean = ThreadBean.create();
            SampledThread trial = new SampledThread(this, Thread.currentThread(), 0);
            trial.read(new ThreadTotals());
            trial.samples();
        }
    }

    @Nullable
    ThreadBean bean() {
        return bean;
    }

    @Override
    public boolean isSampled() {
        return true;
    }

    @Override
    public @Nullable Reader findOwn(Thread thread, int tid) {
        SampledThread known = find(thread);
        Entry entry = known == null ? threads.reserve(thread) : null;
        if (entry != null) {
            known = new SampledThread(this, thread, tid);
            entry.thread = known;
            entry.publish(thread);
        }
        return known;
    }

    @Nullable
    SampledThread find(Thread thread) {
        Entry entry = threads.find(thread);
        return entry == null ? null : entry.thread;
    }

    /** Only a thread itself can read its totals exactly, so there is no reader for others. */
    @Override
    public @Nullable Reader find(int tid) {
        return null;
    }

    @Override
    public void forEach(Consumer<Reader> action) {}

    boolean takeReading(boolean mayOverdraw) {
        if (readings.get() <= (mayOverdraw ? -BURST_READINGS : 0)) {
            return false;
        }
        readings.decrementAndGet();
        return true;
    }

    void activate(SampledThread thread) {
        if (!thread.isActive.get() && thread.isActive.compareAndSet(false, true)) {
            do {
                thread.nextActivated = activated.get();
            } while (!activated.compareAndSet(thread.nextActivated, thread));
            // A new thread cannot read its totals until the sampler has opened the file.
            if (samplerIsIdle || (thread.schedstat == null && samplerHasTime)) {
                wakeSampler.run();
            }
        }
    }

    // The rest is for the sampler.

    /** Returns whether it may be idle, which it may not if a thread has become active meanwhile. */
    boolean setIdle(boolean idle) {
        samplerIsIdle = idle;
        return idle && activated.get() == null;
    }

    void setHasTime(boolean hasTime) {
        samplerHasTime = hasTime;
    }

    void takeActivated(Consumer<SampledThread> action) {
        for (SampledThread thread = activated.getAndSet(null); thread != null; ) {
            SampledThread next = thread.nextActivated;
            thread.nextActivated = null;
            action.accept(thread);
            thread = next;
        }
    }

    void refill(long now) {
        long nanosEach = 1_000_000_000 / READINGS_PER_SECOND;
        long earned = (now - refilledAt) / nanosEach;
        refilledAt += earned * nanosEach;
        readings.addAndGet(Math.min(earned, BURST_READINGS - readings.get()));
    }

    void removeEnded(Consumer<SampledThread> action) {
        threads.forEach((key, entry) -> {
            SampledThread thread = entry.thread;
            if (thread != null && !thread.thread.isAlive() && entry.hide(key)) {
                entry.thread = null;
                entry.free();
                action.accept(thread);
            }
        });
    }
}
