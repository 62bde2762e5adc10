package dev.bpfjfr.agent.jvm.threads;

import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** The state of each thread that a hook has met. A thread-local would not do: a carrier needs that of its virtual thread. */
public final class TimedThreads {
    /** Null before JDK 21. */
    private static final @Nullable Class<?> VIRTUAL_THREAD =
            Class.forName(Object.class.getModule(), "java.lang.VirtualThread");

    private static final long MAX_PARKED_NANOS = TimeUnit.MINUTES.toNanos(2);
    private static final long MAX_PARKED_IN_SPAN_NANOS = TimeUnit.HOURS.toNanos(1);

    private final ThreadStateSources sources;
    private final ToLongFunction<Thread> jfrIds;
    private final IdentityTable<PlatformThreadState> platform = new IdentityTable<>(PlatformThreadState::new);
    private final IdentityTable<VirtualThreadState> virtual = new IdentityTable<>(VirtualThreadState::new);

    public TimedThreads(ThreadStateSources sources, ToLongFunction<Thread> jfrIds) {
        this.jfrIds = jfrIds;
        this.sources = sources;
    }

    public static boolean isVirtual(Thread thread) {
        return thread.getClass() == VIRTUAL_THREAD;
    }

    /** Null if no hook has made one yet. */
    public @Nullable TimedThread findCurrent() {
        Thread thread = Thread.currentThread();
        return isVirtual(thread) ? virtual.find(thread) : platform.find(thread);
    }

    /** Null if there are too many threads. */
    public @Nullable TimedThread current() {
        Thread thread = Thread.currentThread();
        return isVirtual(thread) ? virtual(thread) : currentPlatform();
    }

    public @Nullable PlatformThreadState currentPlatform() {
        Thread thread = Thread.currentThread();
        PlatformThreadState state = platform.find(thread);
        return state != null ? state : add(platform, thread, new Meter(sources));
    }

    public @Nullable VirtualThreadState findVirtual(Thread thread) {
        return virtual.find(thread);
    }

    public @Nullable VirtualThreadState virtual(Thread thread) {
        VirtualThreadState state = virtual.find(thread);
        return state != null ? state : add(virtual, thread, null);
    }

    private <T extends TimedThread> @Nullable T add(IdentityTable<T> table, Thread thread, @Nullable Meter meter) {
        T state = table.reserve(thread);
        if (state != null) {
            state.start(thread, meter, meter == null ? 0 : jfrIds.applyAsLong(thread));
            state.publish(thread);
        }
        return state;
    }

    public static void remove(Object thread, TimedThread state) {
        if (state.hide(thread)) {
            state.clear();
            state.free();
        }
    }

    public void forEachPlatform(BiConsumer<Object, PlatformThreadState> action) {
        platform.forEach(action);
    }

    /** Forgets the threads that have ended. As a rule a hook does that for virtual ones, and there can be a million. */
    public void sweep(boolean virtualToo) {
        platform.forEach(TimedThreads::removeIfEnded);
        if (virtualToo) {
            sweepVirtual(System.nanoTime());
        }
    }

    /** The GC collects a virtual thread that nothing can wake, and this table must not keep it from that for good. */
    void sweepVirtual(long now) {
        virtual.forEach((thread, state) -> {
            Span span = state.innermost();
            long limit = span == null || span.isObsolete() ? MAX_PARKED_NANOS : MAX_PARKED_IN_SPAN_NANOS;
            if (state.wait != null && !state.isSubmitted && now - state.unmountedAt > limit && state.hide(thread)) {
                state.clear();
                state.free(false);
            } else {
                removeIfEnded(thread, state);
            }
        });
    }

    private static void removeIfEnded(Object thread, TimedThread state) {
        if (!((Thread) thread).isAlive()) {
            remove(thread, state);
        }
    }
}
