package dev.bpfjfr.agent.jvm.threads;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** The open spans of a thread. Only that thread uses it, or for a virtual one its carrier. */
public class TimedThread extends IdentityTable.Entry {
    /** Set while the agent's own code runs, which may well call a method that {@code method=} names. */
    public boolean busy;

    /** Set while it submits a virtual thread to the scheduler, which is no task of its own. */
    public boolean isSchedulingVirtualThread;

    private @Nullable Thread thread;
    private @Nullable Span innermost;
    private @Nullable Span spares;

    /** A platform thread's own, or the carrier's. Null while that is not known. */
    private @Nullable Meter meter;

    private boolean isVirtual;
    private long jfrId;

    /** @param own null for a virtual thread */
    final void start(Thread owner, @Nullable Meter own, long idInJfr) {
        jfrId = idInJfr;
        thread = owner;
        meter = own;
        isVirtual = own == null;
        busy = false;
        isSchedulingVirtualThread = false;
    }

    /** Makes it ready for reuse. */
    protected void clear() {
        while (innermost != null) {
            remove(innermost, System.nanoTime(), false);
        }
        for (Span spare = spares; spare != null; spare = spare.outer) {
            spare.clear();
        }
        thread = null;
        meter = null;
    }

    public final @Nullable Span innermost() {
        return innermost;
    }

    public final void open(Span span, Object token) {
        span.start = measure();
        push(span, token);
    }

    /** Opens a span of the thread's own. Once it is closed, it is valid until the next call. */
    public final Span open(@Nullable Object token) {
        Span span = spares == null ? new Span() : spares;
        spares = span.outer;
        span.clear();
        open(span, token == null ? span : token);
        return span;
    }

    /**
     * Puts a span in the place of the innermost, with its start and its totals so far.
     *
     * @param token null to keep that too
     */
    public final void replaceInnermost(Span span, @Nullable Object token) {
        Span replaced = requireNonNull(innermost);
        Object kept = requireNonNull(token == null ? replaced.token : token);
        span.inherit(replaced);
        remove(replaced, replaced.start, false);
        push(span, kept);
    }

    private void push(Span span, Object token) {
        span.token = token;
        span.outer = innermost;
        span.jfrId = jfrId;
        span.tid = isVirtual || meter == null ? 0 : meter.tid();
        if (meter == null) {
            span.loseTotals();
        }
        span.thread = thread;
        innermost = span;
    }

    /** A span for a task that the thread hands over, from the innermost span that follows its tasks. */
    public final @Nullable Span fork() {
        Span span = innermostOfOthers();
        return span == null ? null : span.fork();
    }

    /** The innermost span that is not one of the thread's own. */
    public final @Nullable Span innermostOfOthers() {
        Span span = innermost;
        while (span != null && span.isOwnedByThread()) {
            span = span.outer;
        }
        return span;
    }

    /** The open span that has this token. */
    public final @Nullable Span find(Object token) {
        Span span = innermost;
        while (span != null && !IdentityTable.isSame(span.token, token)) {
            span = span.outer;
        }
        return span;
    }

    /** It need not be the innermost: a request can complete inside a timed call. */
    public final void close(Span span) {
        remove(span, measure(), true);
        stopIfDone();
    }

    /** Likewise, for a span whose totals nobody will read. It saves reading them. */
    public final void discard(Span span, long time) {
        remove(span, time, false);
        stopIfDone();
    }

    public final void closeAll() {
        if (innermost != null) {
            long time = measure();
            while (innermost != null) {
                remove(innermost, time, true);
            }
            stopIfDone();
        }
    }

    private void stopIfDone() {
        if (innermost == null && meter != null) {
            meter.stop();
        }
    }

    private void remove(Span span, long time, boolean measured) {
        if (IdentityTable.isSame(innermost, span)) {
            innermost = span.outer;
        }
        for (Span inner = innermost; inner != null; inner = inner.outer) {
            if (IdentityTable.isSame(inner.outer, span)) {
                inner.outer = span.outer;
            }
        }
        span.outer = null;
        if (span.isOwnedByThread()) {
            span.outer = spares;
            spares = span;
        }
        span.close(time, measured);
    }

    private long measure() {
        if (meter != null) {
            return meter.addTo(innermost);
        }
        loseTotals();
        return System.nanoTime();
    }

    private void loseTotals() {
        for (Span span = innermost; span != null; span = span.outer) {
            span.loseTotals();
        }
    }

    /** For a virtual thread, on its carrier. */
    public final void mountOn(TimedThread carrier) {
        meter = carrier.meter;
        if (innermost != null && meter != null) {
            meter.addTo(null);
        }
    }

    /** Likewise. A thread that a request started may live on long after it, and is then measured no more. */
    public final void unmount() {
        if (innermost != null) {
            long time = measure();
            while (innermost != null && innermost.isObsolete()) {
                remove(innermost, time, true);
            }
        }
        if (meter != null) {
            meter.stop();
        }
        meter = null;
    }

    public final void addWait(VirtualWait wait, @Nullable Object subject, int code, long nanos) {
        for (Span span = innermost; span != null; span = span.outer) {
            span.add(wait, subject, code, nanos);
        }
    }
}
