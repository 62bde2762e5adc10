package dev.bpfjfr.agent.jvm.virtual;

import dev.bpfjfr.jfr.hotspot.unwind.Unwinder;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Takes a virtual thread's stack, and leaves the costly naming of its frames for later. */
final class VirtualStacks {
    /** As in JFR's own stack traces. */
    private static final int MAX_FRAMES = 64;

    private static final StackWalker WALKER = StackWalker.getInstance(StackWalker.Option.SHOW_REFLECT_FRAMES);

    private VirtualStacks() {}

    /** A Throwable would be cheaper, but JFR would count it among the application's exceptions. */
    static Supplier<String> ofCurrentThread() {
        List<StackWalker.StackFrame> frames =
                WALKER.walk(all -> all.dropWhile(frame -> frame.getClassName().startsWith("dev.bpfjfr.agent.")
                                || frame.getClassName().startsWith("java.lang.Bpfjfr"))
                        .limit(MAX_FRAMES)
                        .toList());
        return () -> text(frames.stream().map(StackWalker.StackFrame::toStackTraceElement));
    }

    /** This needs no safepoint or handshake, since the stack is in the heap. */
    static Supplier<String> ofUnmounted(Thread thread) {
        StackTraceElement[] frames = thread.getStackTrace();
        return () -> text(Stream.of(frames).limit(MAX_FRAMES));
    }

    private static String text(Stream<StackTraceElement> frames) {
        return frames.map(frame ->
                        Unwinder.frame(frame.getClassName() + "." + frame.getMethodName(), frame.getLineNumber()))
                .collect(Collectors.joining("\n"));
    }
}
