package dev.bpfjfr.agent.stacks;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One attempt to take a thread's stack. Times are on the kernel's clock. */
final class Capture {
    /** @param pinnedBy from when on the thread could not leave the frames without answering */
    record Result(long pinnedBy, String stack, @Nullable String virtualThread) {}

    final int slot;
    final int tid;
    final long asked;

    /** Completes with null if there is no stack. */
    final CompletableFuture<@Nullable Result> result = new CompletableFuture<>();

    /** No stall that is still to be read can need it. Only the poller uses this. */
    boolean obsolete;

    Capture(int slot, int tid, long asked) {
        this.slot = slot;
        this.tid = tid;
        this.asked = asked;
    }
}
