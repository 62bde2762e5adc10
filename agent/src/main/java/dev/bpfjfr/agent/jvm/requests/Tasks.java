package dev.bpfjfr.agent.jvm.requests;

import dev.bpfjfr.agent.jvm.threads.IdentityTable;
import dev.bpfjfr.agent.jvm.threads.Span;
import dev.bpfjfr.agent.jvm.threads.TimedThread;
import dev.bpfjfr.agent.jvm.threads.TimedThreads;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Carries a request along with the tasks that it hands to executors. */
public final class Tasks {
    private final TimedThreads threads;
    private final Handovers queued = new Handovers();

    /** While no request has a task queued, the tasks of other code cost no lookup. */
    private final AtomicInteger queuedCount = new AtomicInteger();

    public Tasks(TimedThreads threads) {
        this.threads = threads;
    }

    public void submitted(@Nullable Object task) {
        TimedThread thread = threads.findCurrent();
        if (task == null || thread == null || thread.innermost() == null || queued.has(task)) {
            return;
        }
        Span span = thread.fork();
        if (span != null) {
            queuedCount.incrementAndGet();
            if (!queued.put(task, span)) {
                drop(span);
            }
        }
    }

    /** Virtual threads are scheduled through a ForkJoinPool too. */
    public void pushed(@Nullable Object task) {
        TimedThread thread = threads.findCurrent();
        if (thread != null && thread.isSchedulingVirtualThread) {
            thread.isSchedulingVirtualThread = false;
        } else if (thread != null && thread.innermost() != null) {
            submitted(task);
        }
    }

    public void starting(@Nullable Object task) {
        Span span = task == null ? null : take(task);
        if (task == null || span == null) {
            return;
        }
        TimedThread thread = threads.current();
        // A thread that runs its own request's task while it waits for it is measured already.
        if (thread == null || span.isObsolete() || IdentityTable.isSame(Requests.of(thread), Requests.of(span))) {
            span.abandon();
        } else {
            thread.open(span, task);
        }
    }

    public void rejected(@Nullable Object task) {
        Span span = task == null ? null : take(task);
        if (span != null) {
            span.abandon();
        }
    }

    private @Nullable Span take(Object task) {
        Handovers.Handover handover = queuedCount.get() == 0 ? null : queued.take(task);
        if (handover == null) {
            return null;
        }
        Span span = handover.span;
        handover.clearAndFree();
        queuedCount.decrementAndGet();
        return span;
    }

    public void finished(@Nullable Object task) {
        TimedThread thread = threads.findCurrent();
        Span span = thread == null || task == null ? null : thread.find(task);
        if (thread != null && span != null) {
            thread.close(span);
        }
    }

    /** For a pool's worker that is back at its queue, or ends. */
    public void idle() {
        TimedThread thread = threads.findCurrent();
        if (thread != null) {
            thread.closeAll();
        }
    }

    public void sweep() {
        queued.sweep(this::drop);
    }

    private void drop(Span span) {
        queuedCount.decrementAndGet();
        span.abandon();
    }
}
