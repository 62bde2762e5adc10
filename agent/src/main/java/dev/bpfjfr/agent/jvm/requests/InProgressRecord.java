package dev.bpfjfr.agent.jvm.requests;

import com.google.gson.stream.JsonWriter;
import dev.bpfjfr.agent.jvm.threads.ThreadJson;
import dev.bpfjfr.protocol.catalog.RequestEvents;
import dev.bpfjfr.protocol.layout.Json;
import dev.bpfjfr.protocol.layout.RecordWriter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Makes the fields of {@code kernel.Request} from a request that is still in flight. It has no totals, since only a
 * span's own thread may read those while it is open.
 */
final class InProgressRecord {
    private InProgressRecord() {}

    static ByteBuffer of(Request request, long now) {
        // A task that is over can be replaced at any moment.
        List<Request.RequestSpan> spans = request.spans().stream()
                .filter(span -> span.isTask ? span.from != null && !span.isClosed() : span.thread != null)
                .filter(span -> span.queuedAt <= now && (span.isTask || span.start <= now))
                .toList();
        long queued = spans.stream()
                .filter(span -> !span.isTask)
                .mapToLong(turn -> turn.start - turn.queuedAt)
                .sum();
        String json = Json.text(
                out -> Json.writeObjects(out, spans, (inner, span) -> writeSpan(inner, span, request.arrival, now)));
        return new RecordWriter(RequestEvents.REQUEST)
                .set(RequestEvents.NAME, request.name.peek() + RequestEvents.IN_PROGRESS_MARK)
                .set(RequestEvents.TRACE_ID, request.traceId)
                .set(RequestEvents.QUEUE_TIME, queued)
                .set(RequestEvents.SPANS, json)
                .finish();
    }

    private static void writeSpan(JsonWriter json, Request.RequestSpan span, long arrival, long now)
            throws IOException {
        Thread thread = span.thread;
        if (span.isTask) {
            json.name(RequestEvents.SPAN_IS_TASK).value(true);
        }
        json.name(RequestEvents.SPAN_QUEUED).value(span.queuedAt - arrival);
        writeThread(json, RequestEvents.SPAN_FROM, span.from);
        if (thread != null && span.start <= now) {
            writeThread(json, RequestEvents.SPAN_THREAD, thread);
            json.name(RequestEvents.SPAN_START).value(span.start - arrival);
        }
        if (span.isClosed() && span.end <= now) {
            json.name(RequestEvents.SPAN_END).value(span.end - arrival);
        }
    }

    private static void writeThread(JsonWriter json, String key, @Nullable Thread thread) throws IOException {
        if (thread != null) {
            ThreadJson.writeMembers(json.name(key).beginObject(), thread);
            json.endObject();
        }
    }
}
