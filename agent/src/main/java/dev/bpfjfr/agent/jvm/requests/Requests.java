package dev.bpfjfr.agent.jvm.requests;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.agent.jvm.threads.IdentityTable;
import dev.bpfjfr.agent.jvm.threads.Span;
import dev.bpfjfr.agent.jvm.threads.TimedThread;
import dev.bpfjfr.agent.jvm.threads.TimedThreads;
import dev.bpfjfr.agent.jvm.threads.VirtualThreadState;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a server's hooks call. A connection with something to read {@link #arrived}, and is {@link #dequeued} by a thread,
 * which then finds a request to {@link #begin}. Each turn of a thread's ends with {@link #leave}. All of it runs on the
 * application's threads.
 */
public final class Requests {
    private static final Pattern TRACEPARENT =
            Pattern.compile("\\s*(?!ff)[0-9a-f]{2}-((?!0{32})[0-9a-f]{32})-[0-9a-f]{16}-[0-9a-f]{2}(-.*)?\\s*");

    /** A request that is in flight for longer is taken for one whose completion was missed. */
    private static final long MAX_AGE_NANOS = TimeUnit.HOURS.toNanos(1);

    /** What a thread reads from a connection later than this may not have been there when it was queued. */
    private static final long FIRST_READ_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    /** Reads a completing request from the server's own objects. */
    public interface Server {
        /** 0 or less if none was sent. */
        int status(Object key, Request request) throws Throwable;

        /** The header's value. It is asked only of a request that gets an event, so it may allocate. */
        @Nullable
        Object traceparent(Object key, Request request) throws Throwable;
    }

    /** Tells the trace that the current thread is in. */
    public interface Tracer {
        @Nullable
        String currentTraceId() throws Throwable;
    }

    /** A server reuses a key at once, while the request that had it may still be written or have tasks. */
    private static final class InFlight extends IdentityTable.Entry {
        @Nullable
        Request request;
    }

    private final TimedThreads threads;
    private final RequestWriter writer;
    private final Handovers arrivals = new Handovers();
    private final IdentityTable<InFlight> inFlight = new IdentityTable<>(InFlight::new);
    private final IdentityTable<Request> pool = new IdentityTable<>(Request::new);

    /** Weak, since it belongs to a class loader that may be undeployed. */
    private volatile WeakReference<@Nullable Tracer> tracer = new WeakReference<>(null);

    public Requests(TimedThreads threads, RequestWriter writer) {
        this.threads = threads;
        this.writer = writer;
    }

    public void setTracer(Tracer latest) {
        if (!IdentityTable.isSame(tracer.get(), latest)) {
            tracer = new WeakReference<>(latest);
        }
    }

    public void arrived(@Nullable Object work) {
        if (work != null) {
            arrived(work, System.nanoTime());
        }
    }

    /** For a request that is queued again once it is parsed, as an HTTP/2 stream is. It arrived with its connection. */
    public void parsed(Object work) {
        long now = System.nanoTime();
        TimedThread thread = threads.findCurrent();
        Span reading = thread == null ? null : thread.innermost();
        arrived(
                work,
                reading != null && isJustDequeued(reading) && now - reading.start < FIRST_READ_NANOS
                        ? reading.queuedAt
                        : now);
    }

    private void arrived(Object work, long time) {
        Handovers.Handover stale = arrivals.take(work);
        if (stale != null) {
            stale.clearAndFree();
        }
        arrivals.put(work, time, null);
    }

    /** For a request that has just begun, and was {@link #parsed} under that key. */
    public void backdate(Request request, Object key) {
        Handovers.Handover arrival = arrivals.take(key);
        if (arrival != null) {
            request.backdate(arrival.time);
            arrival.clearAndFree();
        }
    }

    /** Reading and parsing the request already count as its own time. */
    public void dequeued(Object work) {
        Handovers.Handover arrival = arrivals.take(work);
        if (arrival == null) {
            return;
        }
        long time = arrival.time;
        Thread from = arrival.from;
        arrival.clearAndFree();
        TimedThread thread = threads.current();
        if (thread != null) {
            Span span = thread.open(work);
            span.queuedAt = time;
            span.from = from;
        }
    }

    /**
     * @param key the server's object for the request, until it completes
     * @param token what {@link #leave} is called with; null for what was dequeued
     * @return for the caller to name. Null if there is no room
     */
    public @Nullable Request begin(Object key, @Nullable Object token) throws Throwable {
        Tracer known = tracer.get();
        String traceId = known == null ? null : known.currentTraceId();
        forget(key);
        TimedThread thread = threads.current();
        Request request = thread == null ? null : pool.reserveAny(key);
        if (thread == null || request == null) {
            return null;
        }
        request.start();
        InFlight entry = inFlight.reserve(key);
        if (entry == null) {
            request.release();
            return null;
        }
        request.arrival = open(thread, requireNonNull(request.newSpan(false)), token).queuedAt;
        entry.request = request;
        entry.publish(key);
        if (thread instanceof VirtualThreadState virtual) {
            virtual.unsampledNanos = 0;
        }
        request.traceId = traceId;
        return request;
    }

    /** Begins another turn on a request that is in flight. Returns false if there is none. */
    public boolean resume(Object key, Object token) {
        InFlight entry = inFlight.find(key);
        Request request = entry == null ? null : entry.request;
        if (entry == null || request == null || !request.retain()) {
            return false;
        }
        try {
            TimedThread thread = threads.current();
            Span span = thread != null && entry.hasKey(key) ? request.newSpan(false) : null;
            if (thread != null && span != null) {
                open(thread, span, token);
            }
            return true;
        } finally {
            request.release();
        }
    }

    private static Span open(TimedThread thread, Span span, @Nullable Object token) {
        if (isJustDequeued(thread.innermost())) {
            thread.replaceInnermost(span, token);
        } else {
            thread.open(span, token == null ? span : token);
            span.queuedAt = span.start;
        }
        return span;
    }

    /** The thread's other own spans are timed calls, which nobody hands over. */
    private static boolean isJustDequeued(@Nullable Span span) {
        return span != null && span.isOwnedByThread() && span.from != null;
    }

    public void leave(Object token) {
        TimedThread thread = threads.findCurrent();
        Span span = thread == null ? null : thread.find(token);
        if (thread != null && span != null) {
            thread.close(span);
        }
    }

    /** The request that the current thread works for. */
    public @Nullable Request current() {
        TimedThread thread = threads.findCurrent();
        return thread == null ? null : of(thread);
    }

    static @Nullable Request of(TimedThread thread) {
        return of(thread.innermostOfOthers());
    }

    static @Nullable Request of(@Nullable Span span) {
        return span instanceof Request.RequestSpan own ? own.request() : null;
    }

    /** Any thread may complete a request, and more than once. */
    public void complete(@Nullable Object key, Server server) throws Throwable {
        Request request = key == null ? null : take(key);
        if (key == null || request == null) {
            return;
        }
        try {
            request.end = System.nanoTime();
            request.completed = true;
            request.status = server.status(key, request);
            boolean isKept = writer.count(request);
            endTurn(request, isKept);
            if (isKept) {
                request.traceId =
                        request.traceId != null ? request.traceId : traceIdIn(server.traceparent(key, request));
                request.attachment = null;
                writer.add(request);
            }
        } finally {
            request.release();
        }
    }

    private void endTurn(Request request, boolean isKept) {
        TimedThread thread = threads.findCurrent();
        if (thread == null
                || !(thread.innermostOfOthers() instanceof Request.RequestSpan turn)
                || !IdentityTable.isSame(turn.request(), request)
                || turn.isTask) {
            request.completer = Thread.currentThread();
        } else if (isKept) {
            thread.close(turn);
            request.end = turn.end;
        } else {
            thread.discard(turn, request.end);
        }
    }

    static @Nullable String traceIdIn(@Nullable Object traceparent) {
        Matcher parts = TRACEPARENT.matcher(String.valueOf(traceparent));
        return parts.matches() ? parts.group(1) : null;
    }

    /** Of several threads, only one gets it, with the server's reference. */
    private @Nullable Request take(Object key) {
        InFlight entry = inFlight.find(key);
        if (entry == null || !entry.hide(key)) {
            return null;
        }
        Request request = entry.request;
        entry.request = null;
        entry.free();
        return request;
    }

    private void forget(Object key) {
        Request request = take(key);
        if (request != null) {
            request.completed = true;
            request.release();
        }
    }

    public void sweep() {
        long now = System.nanoTime();
        arrivals.sweep(span -> {});
        List<Request> overdue = new ArrayList<>();
        inFlight.forEach((key, entry) -> {
            Request request = entry.request;
            if (request != null && now - request.arrival > MAX_AGE_NANOS) {
                forget(key);
            } else if (request != null && isNewlyOverdue(request, now) && request.retain()) {
                // Before it was retained, it may have completed and been reused.
                if (entry.hasKey(key) && IdentityTable.isSame(entry.request, request) && isNewlyOverdue(request, now)) {
                    request.isOverdue = true;
                    overdue.add(request);
                } else {
                    request.release();
                }
            }
        });
        try {
            writer.writeInProgress(overdue, now);
        } finally {
            overdue.forEach(Request::release);
        }
    }

    private boolean isNewlyOverdue(Request request, long now) {
        return !request.completed && !request.isOverdue && writer.isOverdue(now - request.arrival);
    }
}
