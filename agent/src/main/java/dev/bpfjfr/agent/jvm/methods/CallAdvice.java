package dev.bpfjfr.agent.jvm.methods;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import net.bytebuddy.asm.Advice;
import org.jspecify.annotations.Nullable;

/** The code that Byte Buddy copies around an instrumented method. What it throws is dropped. */
@SuppressWarnings({"UnusedVariable", "UnusedMethod"}) // Byte Buddy makes these parameters the method's own locals.
final class CallAdvice {
    /** Marks the parameter that becomes the number of the method's {@link TimedMethod}. */
    @Retention(RetentionPolicy.RUNTIME)
    @interface MethodNumber {}

    private CallAdvice() {}

    @Advice.OnMethodEnter(suppress = Throwable.class)
    static void enter(
            @MethodNumber int number,
            @Advice.Local("frame") @Nullable Object frame,
            @Advice.Local("start") long start) {
        frame = BpfjfrCalls.hook.enter(number);
        if (frame == null) {
            start = System.nanoTime();
        }
    }

    @Advice.OnMethodExit(onThrowable = Throwable.class, suppress = Throwable.class)
    static void leave(
            @MethodNumber int number,
            @Advice.Origin("#t\\##m") String method,
            @Advice.Local("frame") @Nullable Object frame,
            @Advice.Local("start") long start) {
        BpfjfrCallEvent event = BpfjfrCalls.hook.leave(number, method, frame, start);
        if (event != null) {
            try {
                event.commit();
            } finally {
                BpfjfrCalls.hook.committed();
            }
        }
    }
}
