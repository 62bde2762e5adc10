package dev.bpfjfr.analysis.model;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.event.JsonLists;
import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.protocol.catalog.KernelEvents;
import dev.bpfjfr.protocol.catalog.RequestEvents;
import dev.bpfjfr.protocol.catalog.WaitTotal;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One thread's work for a request: a turn of the server's, or a task that the request handed over.
 *
 * @param queued when it was handed over
 * @param from the thread that did that, if it is known
 * @param thread null for a task that never started, and for a completion outside any turn. These have no length
 * @param waits gives the totals of its waits, if they are known. Most are never asked for
 */
public record RequestSpan(
        boolean isTask,
        long queued,
        @Nullable RecordedThread from,
        @Nullable RecordedThread thread,
        long start,
        long end,
        Supplier<@Nullable List<WaitTotal>> waits)
        implements Interval {

    /** Empty unless the event is a {@code kernel.Request}. */
    public static List<RequestSpan> of(Event event) {
        if (!event.type().equals(RequestEvents.REQUEST.name())) {
            return List.of();
        }
        String spans = event.text(RequestEvents.SPANS);
        if (spans != null) {
            return JsonLists.objects(spans).stream()
                    .map(span -> of(span, event))
                    .toList();
        }
        String waits = event.text(KernelEvents.WAITS);
        long start = Math.min(event.end(), event.start() + event.numberOr(RequestEvents.QUEUE_TIME, 0));
        return List.of(new RequestSpan(
                false, event.start(), null, event.thread(), start, event.end(), () -> WaitJson.totals(waits)));
    }

    private static RequestSpan of(JsonObject json, Event request) {
        long start = time(json, RequestEvents.SPAN_START, request);
        JsonArray waits = json.getAsJsonArray(KernelEvents.WAITS.name());
        return new RequestSpan(
                json.has(RequestEvents.SPAN_IS_TASK),
                time(json, RequestEvents.SPAN_QUEUED, request),
                threadIn(json.getAsJsonObject(RequestEvents.SPAN_FROM)),
                threadIn(json.getAsJsonObject(RequestEvents.SPAN_THREAD)),
                start,
                Math.max(start, time(json, RequestEvents.SPAN_END, request)),
                () -> waits == null ? null : WaitJson.totals(waits));
    }

    /** What had not happened yet is put at the request's end. */
    private static long time(JsonObject json, String key, Event request) {
        return json.has(key) ? request.start() + json.get(key).getAsLong() : request.end();
    }

    static @Nullable RecordedThread threadIn(@Nullable JsonObject json) {
        return json == null
                ? null
                : RecordedThread.ofJava(
                        json.get(RequestEvents.THREAD_ID).getAsLong(),
                        json.get(RequestEvents.THREAD_NAME).getAsString(),
                        json.has(RequestEvents.THREAD_IS_VIRTUAL));
    }

    public Interval inQueue() {
        return new Interval.Span(Math.min(queued, start), start);
    }
}
