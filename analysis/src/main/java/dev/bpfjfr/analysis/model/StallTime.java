package dev.bpfjfr.analysis.model;

import dev.bpfjfr.protocol.catalog.StallCause;
import dev.bpfjfr.protocol.catalog.WaitDetail;
import dev.bpfjfr.protocol.catalog.WaitKind;
import org.jspecify.annotations.Nullable;

/** Time that threads were stalled: one stall, or the total of similar stalls or waits. */
public sealed interface StallTime permits Stall, OmittedStalls, SummedStalls {
    long nanos();

    long count();

    /** When it, or the period of the total, ended. */
    long end();

    Stall.Details details();

    default Activity.Stalled activity() {
        return details().activity();
    }

    /** What the totals of waits count it as, as far as it shows that. */
    default WaitKind kind() {
        Activity.Stalled activity = activity();
        if (cause() != StallCause.RUN_QUEUE || activity.culprit() == null) {
            return new WaitKind(
                    activity.cause(), subject(), activity.syscall(), activity.detail(), idle(), activity.timedOut());
        }
        boolean heldHalf = 2 * details().culpritNanos() >= details().nanos();
        boolean own = activity.isBehindOwnThread();
        return new WaitKind(
                activity.cause(),
                heldHalf && !own ? subject() : null,
                null,
                heldHalf && own ? WaitDetail.OWN_THREADS : null,
                false,
                false);
    }

    default StallCause cause() {
        return activity().type();
    }

    /** Whether it was a wait for work. */
    default boolean idle() {
        return activity().idle();
    }

    default @Nullable String subject() {
        return activity().subject();
    }

    default @Nullable String javaStack() {
        return details().javaStack();
    }

    default @Nullable String kernelStack() {
        return details().kernelStack();
    }
}
