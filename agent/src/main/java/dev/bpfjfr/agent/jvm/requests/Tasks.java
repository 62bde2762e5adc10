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

    /** Likewise for those that wait for {@link #finished}. */
    private final AtomicInteger runningCount = new AtomicInteger();

    public Tasks(TimedThreads threads) {
        this.threads = threads;
    }

    /** Whether the current thread works for a request. */
    public boolean isInRequest() {
        TimedThread thread = threads.findCurrent();
        return thread != null && thread.innermostOfOthers() != null;
    }

    public void submitted(@Nullable Object task) {
        submitted(task, threads.findCurrent());
    }

    private void submitted(@Nullable Object task, @Nullable TimedThread thread) {
        if (task == null || thread == null || thread.innermost() == null || queued.has(task)) {
            return;
        }
        Span span = thread.fork();
        if (span != null) {
            queuedCount.incrementAndGet();
            if (!queued.put(task, span.queuedAt, span)) {
                drop(span);
            }
        }
    }

    /** Virtual threads are scheduled through a ForkJoinPool too. */
    public void pushed(@Nullable Object task) {
        TimedThread thread = threads.findCurrent();
        if (thread != null && thread.isSchedulingVirtualThread) {
            thread.isSchedulingVirtualThread = false;
        } else {
            submitted(task, thread);
        }
    }

    /** For a task that lasts until its thread is {@link #idle}. */
    public void starting(@Nullable Object task) {
        open(task, this);
    }

    private boolean open(@Nullable Object task, Object token) {
        Span span = task == null ? null : take(task);
        if (task == null || span == null) {
            return false;
        }
        TimedThread thread = threads.current();
        // A thread that runs its own request's task while it waits for it is measured already.
        if (thread == null || span.isObsolete() || IdentityTable.isSame(Requests.of(thread), Requests.of(span))) {
            span.abandon();
            return false;
        }
        thread.open(span, token);
        return true;
    }

    /** For one that lasts until it has {@link #finished}. */
    public void startingNested(Object task) {
        if (open(task, task)) {
            runningCount.incrementAndGet();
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

    public void finished(Object task) {
        TimedThread thread = runningCount.get() == 0 ? null : threads.findCurrent();
        Span span = thread == null ? null : thread.find(task);
        if (thread != null && span != null) {
            thread.close(span);
            runningCount.decrementAndGet();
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
