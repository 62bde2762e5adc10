package dev.bpfjfr.agent.jvm.requests;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.agent.jvm.threads.IdentityTable;
import dev.bpfjfr.agent.jvm.threads.Span;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One request in flight. It is reused once it has completed, its spans have closed and it has been written. */
public final class Request extends IdentityTable.Entry {
    /** Further tasks take the places of the shortest that are over. The rest of the spans is kept for the server's turns. */
    private static final int MAX_TASKS = 56;

    /** A parallel stream can fork millions, and following one costs more than running it. */
    private static final int MAX_REPLACED_TASKS = 1000;

    private static final int MAX_SPANS = 64;

    /** A turn of the server's on this request, or a task that it handed over. */
    final class RequestSpan extends Span {
        boolean isTask;
        private volatile boolean isOver;

        Request request() {
            return Request.this;
        }

        @Override
        public @Nullable Span fork() {
            return completed ? null : spanCount.get() < MAX_TASKS ? newSpan(true) : replaceShortestTask();
        }

        @Override
        public boolean isObsolete() {
            return completed;
        }

        @Override
        protected void released() {
            isOver = true;
            release();
        }
    }

    /** For the server to fill in. */
    public final RequestName name = new RequestName();

    /** Whatever else the server needs at completion. */
    public @Nullable Object attachment;

    public @Nullable String traceId;

    long arrival;
    long end;
    int status;
    volatile boolean completed;

    /** Whether a turn of the server's found no room, so that the totals are incomplete. */
    volatile boolean lacksTurns;

    /** Whether the sweep has found it in flight for longer than {@code trigger=} allows. */
    boolean isOverdue;

    @Nullable
    String finalName;

    /** The thread that completed it, unless that was in a turn of the server's. */
    @Nullable
    Thread completer;

    private final AtomicInteger references = new AtomicInteger();
    private final AtomicInteger spanCount = new AtomicInteger();
    private final AtomicBoolean isReplacing = new AtomicBoolean();
    private int replacedTasks;
    private final @Nullable RequestSpan[] spans = new RequestSpan[MAX_SPANS];

    /** The first reference is the server's. */
    void start() {
        completed = false;
        lacksTurns = false;
        isOverdue = false;
        replacedTasks = 0;
        references.set(1);
    }

    void backdate(long time) {
        arrival = Math.min(arrival, time);
        requireNonNull(spans[0]).queuedAt = arrival;
    }

    /** Fails if the last reference has just gone. */
    boolean retain() {
        return references.getAndUpdate(count -> count == 0 ? 0 : count + 1) > 0;
    }

    void release() {
        if (references.decrementAndGet() == 0) {
            for (int i = Math.min(MAX_SPANS, spanCount.getAndSet(0)) - 1; i >= 0; i--) {
                if (spans[i] != null) {
                    requireNonNull(spans[i]).clear();
                    requireNonNull(spans[i]).isOver = false;
                }
            }
            name.clear();
            attachment = null;
            traceId = null;
            completer = null;
            free();
        }
    }

    /** The caller holds a reference. The span holds another, until it is closed. */
    @Nullable
    RequestSpan newSpan(boolean isTask) {
        int index = spanCount.get() < MAX_SPANS ? spanCount.getAndIncrement() : MAX_SPANS;
        if (index >= MAX_SPANS) {
            if (!isTask) {
                lacksTurns = true;
            }
            return null;
        }
        RequestSpan span = spans[index];
        if (span == null) {
            span = new RequestSpan();
            span.clear();
            spans[index] = span;
        }
        return use(span, isTask);
    }

    private @Nullable RequestSpan replaceShortestTask() {
        if (replacedTasks >= MAX_REPLACED_TASKS || !isReplacing.compareAndSet(false, true)) {
            return null;
        }
        try {
            replacedTasks++;
            RequestSpan shortest = null;
            for (RequestSpan span : spans) {
                if (span != null && span.isOver && span.isTask && (shortest == null || nanos(span) < nanos(shortest))) {
                    shortest = span;
                }
            }
            if (shortest == null) {
                return null;
            }
            shortest.clear();
            shortest.isOver = false;
            return use(shortest, true);
        } finally {
            isReplacing.set(false);
        }
    }

    private static long nanos(Span task) {
        return task.isClosed() ? task.end - task.queuedAt : 0;
    }

    private RequestSpan use(RequestSpan span, boolean isTask) {
        span.isTask = isTask;
        if (isTask) {
            span.queuedAt = System.nanoTime();
            span.from = Thread.currentThread();
        }
        references.incrementAndGet();
        return span;
    }

    /** The first is the server's first turn. */
    List<RequestSpan> spans() {
        return Stream.of(spans).limit(spanCount.get()).filter(Objects::nonNull).toList();
    }
}
