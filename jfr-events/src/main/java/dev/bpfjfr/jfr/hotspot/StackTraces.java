package dev.bpfjfr.jfr.hotspot;

import dev.bpfjfr.jfr.hotspot.unwind.Unwinder;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes the stack trace of one thread, if possible through a thread-local handshake, which stops no other. The handshake
 * completes at once if the thread is blocked or in native code, and otherwise at its next safepoint poll.
 */
public final class StackTraces {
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

    private final boolean old = Runtime.version().feature() < FIRST_JDK_WITH_HANDSHAKE;
    private final @Nullable Jvmti jvmti;
    private final @Nullable Carriers carriers;

    /** @throws UnsupportedOperationException with the reason, if this JVM's stacks cannot be taken */
    public StackTraces(JdkAccess jdk, boolean mayCallNatively) {
        jvmti = old && mayCallNatively ? new Jvmti() : null;
        carriers = old ? null : Carriers.find(jdk);
        String self = StackTraces.class.getName() + ".<init>:";
        if (take(Thread.currentThread()).frames().get().stream().noneMatch(frame -> frame.startsWith(self))) {
            throw new UnsupportedOperationException("a trial stack came out wrong");
        }
    }

    /** Whether taking a stack stops all threads for a moment. */
    public boolean needsSafepoints() {
        return old && jvmti == null;
    }

    /** The name and {@code #id} of the virtual thread on a carrier, or null. */
    public @Nullable String virtualThreadOn(Thread thread) {
        return nameOf(mountedOn(thread));
    }

    private @Nullable Thread mountedOn(Thread thread) {
        return carriers == null ? null : carriers.mountedOn(thread);
    }

    private static @Nullable String nameOf(@Nullable Thread mounted) {
        return mounted == null ? null : (mounted.getName() + " #" + mounted.getId()).strip();
    }

    /** May block until the thread is scheduled again. For a carrier, it returns the mounted virtual thread's stack. */
    public Stack take(Thread thread) {
        if (jvmti != null) {
            return new Stack(jvmti.stackOf(thread), null);
        }
        Thread mounted = mountedOn(thread);
        StackTraceElement[] frames = (mounted == null ? thread : mounted).getStackTrace();
        return new Stack(
                () -> Arrays.stream(frames)
                        .limit(MAX_FRAMES)
                        .map(frame -> Unwinder.frame(
                                frame.getClassName() + "." + frame.getMethodName(), frame.getLineNumber()))
                        .toList(),
                nameOf(mounted));
    }
}
