package dev.bpfjfr.agent.jvm.sampling;

import dev.bpfjfr.protocol.catalog.WaitKind;
import org.jspecify.annotations.Nullable;

/** One sleep that a sample has found. Instants are on the clock of {@link System#nanoTime()}. */
final class Sleep {
    final WaitKind kind;

    /** An estimate, unless it is the thread's only sleep since the reading before. */
    final long start;

    /** Up to here an event holds it already. */
    long writtenUntil;

    boolean stackWasTaken;

    @Nullable
    String javaStack;

    @Nullable
    String virtualThread;

    Sleep(WaitKind kind, long start) {
        this.kind = kind;
        this.start = start;
        writtenUntil = start;
    }
}
