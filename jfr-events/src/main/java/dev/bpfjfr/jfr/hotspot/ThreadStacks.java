package dev.bpfjfr.jfr.hotspot;

import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes the stack of one thread, and stops no other. The JVM does that with a handshake: it answers at once for a
 * thread that is in native code or blocked, and otherwise when the thread next polls.
 */
public final class ThreadStacks {
    /** As JFR's own default. */
    static final int MAX_FRAMES = 64;

    /** Before this, {@code Thread.getStackTrace} is a safepoint. From it on, JVMTI holds up all virtual threads. */
    private static final int FIRST_JDK_WITH_HANDSHAKE = 19;

    /** A stack that has been taken. Naming its frames can take a while, so that is a step of its own. */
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

    /** Whether the JVM knows the thread at all, which it does not while the thread is starting. */
    public boolean isKnown(int tid) {
        return live.address(tid) != 0;
    }

    /** Null for a thread that runs no Java code. This looks at every thread. */
    public @Nullable Thread find(int tid) {
        long address = live.address(tid);
        for (Thread thread : JavaThreads.all()) {
            if (address != 0 && threads.address(thread) == address) {
                return thread;
            }
        }
        return null;
    }

    /** May wait until the thread has run again. For a carrier, this is the stack of its virtual thread. */
    public Stack take(Thread thread) {
        if (jvmti != null) {
            return new Stack(jvmti.stackOf(thread), null);
        }
        Thread mounted = carriers == null ? null : carriers.mountedOn(thread);
        StackTraceElement[] frames = (mounted == null ? thread : mounted).getStackTrace();
        return new Stack(
                () -> Arrays.stream(frames)
                        .limit(MAX_FRAMES)
                        .map(frame -> frame(frame.getClassName() + "." + frame.getMethodName(), frame.getLineNumber()))
                        .toList(),
                mounted == null ? null : (mounted.getName() + " #" + mounted.getId()).strip());
    }

    static String frame(String method, int line) {
        return line > 0 ? method + ":" + line : method;
    }
}
