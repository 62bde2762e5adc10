package dev.bpfjfr.agent.jvm.requests;

import com.google.gson.stream.JsonWriter;
import dev.bpfjfr.agent.jvm.threads.Span;
import dev.bpfjfr.agent.jvm.threads.ThreadJson;
import dev.bpfjfr.agent.jvm.threads.Times;
import dev.bpfjfr.protocol.catalog.CommonFields;
import dev.bpfjfr.protocol.catalog.KernelEvents;
import dev.bpfjfr.protocol.catalog.RequestEvents;
import dev.bpfjfr.protocol.catalog.WaitTotal;
import dev.bpfjfr.protocol.layout.Json;
import dev.bpfjfr.protocol.layout.RecordWriter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Makes the fields of {@code kernel.Request} from a completed request. */
final class RequestRecord {
    /** A task that runs for less than this share of the request is listed without its waits. */
    private static final double LEAST_SHARE = 0.01;

    private RequestRecord() {}

    static ByteBuffer of(Request request) {
        List<Request.RequestSpan> spans = request.spans().stream()
                .filter(span -> span.thread != null || span.from != null)
                .filter(span -> span.queuedAt <= request.end)
                .toList();
        List<Request.RequestSpan> turns =
                spans.stream().filter(span -> !span.isTask).toList();
        long queued =
                turns.stream().mapToLong(turn -> turn.start - turn.queuedAt).sum();
        RecordWriter record = new RecordWriter(RequestEvents.REQUEST)
                .set(RequestEvents.NAME, request.finalName)
                .set(RequestEvents.STATUS, request.status > 0 ? request.status : null)
                .set(RequestEvents.TRACE_ID, request.traceId)
                .set(RequestEvents.QUEUE_TIME, queued);
        if (!request.lacksTurns) {
            addTotals(turns, Math.max(0, request.end - request.arrival - queued), record);
        }
        if (spans.size() > 1 || request.completer != null) {
            record.set(RequestEvents.SPANS, Json.text(json -> writeSpans(json, spans, request)));
        }
        return record.finish();
    }

    /** Between its turns, an asynchronous request is blocked. */
    private static void addTotals(List<Request.RequestSpan> turns, long nanos, RecordWriter record) {
        List<Times> times =
                turns.stream().map(Span::times).filter(Objects::nonNull).toList();
        if (times.size() == turns.size()) {
            long onCpu =
                    Math.min(nanos, times.stream().mapToLong(Times::onCpuNanos).sum());
            long runQueue = Math.min(
                    nanos - onCpu,
                    times.stream().mapToLong(Times::runQueueNanos).sum());
            new Times(onCpu, runQueue, nanos - onCpu - runQueue).writeTo(record);
            record.set(CommonFields.ESTIMATED, turns.stream().anyMatch(Span::isEstimated));
        }
        List<List<WaitTotal>> waits =
                turns.stream().map(Span::waits).filter(Objects::nonNull).toList();
        if (waits.size() == turns.size()) {
            List<WaitTotal> all = new ArrayList<>();
            waits.forEach(ofTurn -> ofTurn.forEach(total -> total.addTo(all)));
            record.set(KernelEvents.WAITS, WaitTotal.toJson(WaitTotal.ranked(all)));
        }
    }

    private static void writeSpans(JsonWriter json, List<Request.RequestSpan> spans, Request request)
            throws IOException {
        json.beginArray();
        for (Request.RequestSpan span : spans) {
            writeSpan(json.beginObject(), span, request);
            json.endObject();
        }
        if (request.completer != null) {
            // Completing it is a last turn, of no length.
            long end = request.end - request.arrival;
            json.beginObject().name(RequestEvents.SPAN_QUEUED).value(end);
            writeThread(json, RequestEvents.SPAN_FROM, request.completer);
            json.endObject();
        }
        json.endArray();
    }

    /** A task can still be queued or running. */
    private static void writeSpan(JsonWriter json, Request.RequestSpan span, Request request) throws IOException {
        boolean isClosed = span.isClosed();
        Thread thread = span.thread;
        if (span.isTask) {
            json.name(RequestEvents.SPAN_IS_TASK).value(true);
        }
        json.name(RequestEvents.SPAN_QUEUED).value(span.queuedAt - request.arrival);
        writeThread(json, RequestEvents.SPAN_FROM, span.from);
        writeThread(json, RequestEvents.SPAN_THREAD, thread);
        if (thread != null) {
            json.name(RequestEvents.SPAN_START).value(span.start - request.arrival);
        }
        if (isClosed) {
            json.name(RequestEvents.SPAN_END).value(span.end - request.arrival);
            List<WaitTotal> waits = span.waits();
            if (waits != null
                    && (!span.isTask || span.end - span.start >= LEAST_SHARE * (request.end - request.arrival))) {
                Json.writeObjects(
                        json.name(KernelEvents.WAITS.name()), waits, (inner, total) -> total.writeMembers(inner));
            }
        }
    }

    private static void writeThread(JsonWriter json, String key, @Nullable Thread thread) throws IOException {
        if (thread != null) {
            ThreadJson.writeMembers(json.name(key).beginObject(), thread);
            json.endObject();
        }
    }
}
