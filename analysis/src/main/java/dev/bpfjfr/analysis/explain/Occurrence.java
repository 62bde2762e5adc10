package dev.bpfjfr.analysis.explain;

import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.analysis.model.Activity;
import dev.bpfjfr.analysis.model.JvmWait;
import dev.bpfjfr.analysis.model.Request;
import dev.bpfjfr.analysis.model.RequestSpan;
import dev.bpfjfr.analysis.model.Requests;
import dev.bpfjfr.analysis.model.ThreadIntervals;
import dev.bpfjfr.analysis.model.WaitJson;
import dev.bpfjfr.protocol.catalog.CommonFields;
import dev.bpfjfr.protocol.catalog.KernelEvents;
import dev.bpfjfr.protocol.catalog.ProbeEvents;
import dev.bpfjfr.protocol.catalog.RequestEvents;
import dev.bpfjfr.protocol.catalog.WaitTotal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An event that is to be explained.
 *
 * @param fields its own, as text
 * @param asWait what it says that the thread waited for, if it is one of the JVM's waits
 * @param waits the totals of its waits, if it holds them
 * @param spans the work of each thread, if it is a request
 */
public record Occurrence(
        String type,
        long start,
        long end,
        @Nullable RecordedThread thread,
        Map<String, String> fields,
        Activity.@Nullable Waiting asWait,
        @Nullable List<WaitTotal> waits,
        List<RequestSpan> spans,
        @Nullable String stack)
        implements Interval {
    private static final Set<String> COMMON_FIELDS = Set.of(
            "startTime",
            "duration",
            CommonFields.KERNEL_STACK.name(),
            CommonFields.JAVA_STACK.name(),
            CommonFields.OS_THREAD_ID,
            CommonFields.OS_THREAD_NAME,
            CommonFields.PROCESS_ID);

    static Occurrence of(Event event) {
        Map<String, String> fields = new LinkedHashMap<>(event.fieldsAsText());
        fields.keySet().removeAll(COMMON_FIELDS);
        String waits = Requests.waitsOf(event);
        if (waits != null) {
            fields.remove(KernelEvents.WAITS.name());
        }
        List<RequestSpan> spans = RequestSpan.of(event);
        if (!spans.isEmpty()) {
            fields.remove(RequestEvents.SPANS.name());
        }
        boolean isProbe =
                event.type().equals(ProbeEvents.CALL.name()) || event.type().equals(ProbeEvents.PROBE.name());
        if (isProbe) {
            fields.keySet().removeAll(List.of(CommonFields.JAVA_STACK.name(), CommonFields.KERNEL_STACK.name()));
        }
        JvmWait wait = JvmWait.ofType(event.type());
        return new Occurrence(
                event.type(),
                event.start(),
                event.end(),
                event.thread(),
                fields,
                wait == null ? null : wait.activityOf(event),
                WaitJson.totals(waits),
                spans,
                isProbe ? event.text(CommonFields.JAVA_STACK) : event.stack());
    }

    public static Occurrence of(RecordedThread thread, ThreadIntervals.Wait wait) {
        return new Occurrence(
                wait.activity().source(),
                wait.start(),
                wait.end(),
                thread,
                Map.of(),
                wait.activity(),
                null,
                List.of(),
                wait.stack());
    }

    public static Occurrence of(Request request) {
        return new Occurrence(
                request.type(),
                request.start(),
                request.end(),
                request.thread(),
                Map.of(),
                null,
                WaitJson.totals(request.waits()),
                request.spans(),
                request.stack());
    }
}
