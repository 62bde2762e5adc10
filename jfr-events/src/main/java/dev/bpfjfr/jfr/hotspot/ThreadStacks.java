package dev.bpfjfr.jfr.hotspot;

import dev.bpfjfr.jfr.hotspot.unwind.Unwinder;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes the stack trace of one thread without stopping the others, through a thread-local handshake. The handshake
 * completes at once if the thread is blocked or in native code, and otherwise at its next safepoint poll.
 */
public final class ThreadStacks {
    /** The same as JFR's default stack depth. */
    static final int MAX_FRAMES = 64;

    /**
     * Before this JDK, {@code Thread.getStackTrace} needs a global safepoint, so JVMTI is used. From this JDK on it is
     * JVMTI that must be avoided, since it holds up all virtual threads.
     */
    private static final int FIRST_JDK_WITH_HANDSHAKE = 19;

    /** A captured stack. Resolving its frames to names can be slow, so that is deferred to {@code frames}. */
    public record Stack(
            Supplier<List<String>> frames, @Nullable String virtualThread) {}

    private final JavaThreads threads;
    private final LiveThreads live;
    private final @Nullable Jvmti jvmti;
    private final @Nullable Carriers carriers;

    ThreadStacks(JdkAccess jdk, JavaThreads threads, LiveThreads live) {
        this.threads = threads;
        this.live = live;
        boolean old = Runtime.version().feature() < FIRST_JDK_WITH_HANDSHAKE;
        jvmti = old ? new Jvmti() : null;
        carriers = old ? null : Carriers.find(jdk);
        String self = ThreadStacks.class.getName() + ".<init>:";
        if (take(Thread.currentThread()).frames().get().stream().noneMatch(frame -> frame.startsWith(self))) {
            throw new UnsupportedOperationException("a trial stack came out wrong");
        }
    }

    /** Whether the thread has a HotSpot {@code Thread} structure. One that is still starting does not. */
    public boolean isKnown(int tid) {
        return live.address(tid) != 0;
    }

    /** The Java thread with this OS id, or null for a thread that runs no Java code. This scans all threads. */
    public @Nullable Thread find(int tid) {
        long address = live.address(tid);
        for (Thread thread : JavaThreads.all()) {
            if (address != 0 && threads.address(thread) == address) {
                return thread;
            }
        }
        return null;
    }

    /** May block until the thread is scheduled again. For a carrier, it returns the mounted virtual thread's stack. */
    public Stack take(Thread thread) {
        if (jvmti != null) {
            return new Stack(jvmti.stackOf(thread), null);
        }
        Thread mounted = carriers == null ? null : carriers.mountedOn(thread);
        StackTraceElement[] frames = (mounted == null ? thread : mounted).getStackTrace();
        return new Stack(
                () -> Arrays.stream(frames)
                        .limit(MAX_FRAMES)
                        .map(frame -> Unwinder.frame(
                                frame.getClassName() + "." + frame.getMethodName(), frame.getLineNumber()))
                        .toList(),
                mounted == null ? null : (mounted.getName() + " #" + mounted.getId()).strip());
    }
}
