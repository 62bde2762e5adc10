package dev.bpfjfr.agent.methods;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import net.bytebuddy.asm.Advice;
import org.jspecify.annotations.Nullable;

/** The code that Byte Buddy copies around an instrumented method. What it throws is dropped. */
@SuppressWarnings({"UnusedVariable", "UnusedMethod"}) // Byte Buddy makes these parameters the method's own locals.
final class CallAdvice {
    /** Marks the parameter that becomes the number of the method's {@link Watch}. */
    @Retention(RetentionPolicy.RUNTIME)
    @interface WatchNumber {}

    private CallAdvice() {}

    @Advice.OnMethodEnter(suppress = Throwable.class)
    static void enter(
            @WatchNumber int watch, @Advice.Local("frame") @Nullable Object frame, @Advice.Local("start") long start) {
        frame = BpfjfrCalls.hook.enter(watch);
        if (frame == null) {
            start = System.nanoTime();
        }
    }

    @Advice.OnMethodExit(onThrowable = Throwable.class, suppress = Throwable.class)
    static void leave(
            @WatchNumber int watch,
            @Advice.Origin("#t\\##m") String method,
            @Advice.Local("frame") @Nullable Object frame,
            @Advice.Local("start") long start) {
        BpfjfrCallEvent event = BpfjfrCalls.hook.leave(watch, method, frame, start);
        if (event != null) {
            try {
                event.commit();
            } finally {
                BpfjfrCalls.hook.committed();
            }
        }
    }
}
