package dev.bpfjfr.agent.jvm.stacks;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One attempt to take a thread's stack. Times are on the kernel's clock. */
final class StackCapture {
    /** @param armedAt when the handshake was armed. From then on, the thread could not leave these frames without answering */
    record Result(long armedAt, String stack, @Nullable String virtualThread) {}

    final int slot;
    final int tid;
    final long requestedAt;

    /** Completes with null if there is no stack. */
    final CompletableFuture<@Nullable Result> result = new CompletableFuture<>();

    /** No stall that is still to be read can need it. Only the poller uses this. */
    boolean obsolete;

    /** An event has had its stack. Only the poller uses this. */
    boolean written;

    StackCapture(int slot, int tid, long requestedAt) {
        this.slot = slot;
        this.tid = tid;
        this.requestedAt = requestedAt;
    }
}
