package dev.bpfjfr.protocol.layout;

import org.jspecify.annotations.Nullable;

/** A thread, by the ids that the JVM's PID namespace gives it. {@code pid} is {@link #UNKNOWN} if it is not known. */
public record OsThread(int tid, int pid, @Nullable String name) {
    public static final int UNKNOWN = Integer.MIN_VALUE;
}
