package dev.bpfjfr.agent.jvm.methods;

import org.jspecify.annotations.Nullable;

/**
 * What instrumented methods call. The build moves this class and {@link BpfjfrCallEvent} into {@code java.lang}, the one
 * package that every class loader and module can see, so they may refer to no other class of the agent.
 */
public abstract class BpfjfrCalls {
    @SuppressWarnings({"NullAway.Init", "NonFinalStaticField"}) // Set before any method is instrumented.
    public static BpfjfrCalls hook;

    /** Returns what {@link #leave} needs, or null if the caller has to keep the time itself. */
    public abstract @Nullable Object enter(int number);

    /** Returns an event for the caller to commit, after which it must call {@link #committed}. */
    public abstract @Nullable BpfjfrCallEvent leave(int number, String method, @Nullable Object frame, long start);

    public abstract void committed();
}
