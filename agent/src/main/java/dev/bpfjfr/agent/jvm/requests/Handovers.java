package dev.bpfjfr.agent.jvm.requests;

import dev.bpfjfr.agent.jvm.threads.IdentityTable;
import dev.bpfjfr.agent.jvm.threads.Span;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Work that one thread has queued and no other has taken yet, by the object that stands for it. */
final class Handovers {
    /** What is still there after so long has been rejected or cancelled. */
    private static final long MAX_AGE_NANOS = TimeUnit.MINUTES.toNanos(5);

    static final class Handover extends IdentityTable.Entry {
        long time;

        @Nullable
        Thread from;

        /** For a task. */
        @Nullable
        Span span;

        void clearAndFree() {
            from = null;
            span = null;
            free();
        }
    }

    private final IdentityTable<Handover> table = new IdentityTable<>(Handover::new);

    /** Returns false if there is no room. */
    boolean put(Object work, long time, @Nullable Span span) {
        Handover handover = table.reserve(work);
        if (handover != null) {
            handover.time = time;
            handover.from = Thread.currentThread();
            handover.span = span;
            handover.publish(work);
        }
        return handover != null;
    }

    boolean has(Object work) {
        return table.find(work) != null;
    }

    /** The caller must call {@link Handover#clearAndFree}. */
    @Nullable
    Handover take(Object work) {
        Handover handover = table.find(work);
        return handover != null && handover.hide(work) ? handover : null;
    }

    /** Drops what nobody waits for any more, so that the table does not keep the application's objects alive. */
    void sweep(Consumer<Span> dropped) {
        long now = System.nanoTime();
        table.forEach((work, handover) -> {
            Span seen = handover.span;
            if ((seen == null ? now - handover.time > MAX_AGE_NANOS : seen.isObsolete()) && handover.hide(work)) {
                Span span = handover.span;
                handover.clearAndFree();
                if (span != null) {
                    dropped.accept(span);
                }
            }
        });
    }
}
