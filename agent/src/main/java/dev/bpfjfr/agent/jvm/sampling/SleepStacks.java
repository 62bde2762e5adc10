package dev.bpfjfr.agent.jvm.sampling;

import dev.bpfjfr.jfr.hotspot.JdkAccess;
import dev.bpfjfr.jfr.hotspot.StackTraces;
import dev.bpfjfr.protocol.TokenBucket;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Takes the Java stacks of sleeping threads, within a budget of time and of bytes. */
final class SleepStacks {
    private static final long BYTES_PER_SECOND = 70_000;

    /** A safepoint stops every thread, so it costs far more than the sampler's own time. */
    private static final int SAFEPOINT_WEIGHT = 10;

    private final TimeBudget budget;

    private final TokenBucket bytes = new TokenBucket(BYTES_PER_SECOND, 10 * BYTES_PER_SECOND, System::nanoTime);
    private final StackTraces traces;

    SleepStacks(JdkAccess jdk, boolean mayCallNatively, SamplerClock clock) {
        budget = new TimeBudget(clock, 0.002, 200);
        traces = tracesOf(jdk, mayCallNatively);
    }

    private static StackTraces tracesOf(JdkAccess jdk, boolean mayCallNatively) {
        try {
            return new StackTraces(jdk, mayCallNatively);
        } catch (RuntimeException | LinkageError e) {
            // JVMTI is out of reach where the C library is not glibc.
            return new StackTraces(jdk, false);
        }
    }

    @Nullable
    String virtualThreadOn(Thread thread) {
        return traces.virtualThreadOn(thread);
    }

    /** Null if the budget is spent, or if the stack may not be that of the sleep. */
    @Nullable
    String take(Thread thread, BooleanSupplier stillSleeps) {
        if (!budget.isLeft() || bytes.balance() <= 0) {
            return null;
        }
        long start = System.nanoTime();
        StackTraces.Stack stack = traces.take(thread);
        budget.spendSince(start, traces.needsSafepoints() ? SAFEPOINT_WEIGHT : 1);
        start = System.nanoTime();
        String text =
                stillSleeps.getAsBoolean() ? String.join("\n", stack.frames().get()) : "";
        budget.spendSince(start, 1);
        bytes.spend(text.length());
        return text.isEmpty() ? null : text;
    }
}
