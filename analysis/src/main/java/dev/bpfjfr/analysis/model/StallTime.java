package dev.bpfjfr.analysis.model;

import dev.bpfjfr.protocol.catalog.StallCause;
import org.jspecify.annotations.Nullable;

/** Time that threads were stalled: one stall, or similar ones of which the throttle kept only the total. */
public sealed interface StallTime permits Stall, OmittedStalls {
    long nanos();

    long count();

    /** When it, or the period of the total, ended. */
    long end();

    Stall.Details details();

    default Activity.Stalled activity() {
        return details().activity();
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
