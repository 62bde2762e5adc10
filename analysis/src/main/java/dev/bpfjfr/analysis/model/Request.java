package dev.bpfjfr.analysis.model;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.protocol.catalog.KernelEvents;
import dev.bpfjfr.protocol.catalog.RequestEvents;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A request, a timed call or one of the application's own events, as it is kept to be explained later.
 *
 * @param name the route, the method or the type
 * @param waits its totals as JSON, if it has them
 */
public record Request(
        String type,
        String name,
        RecordedThread thread,
        List<RequestSpan> spans,
        long start,
        long end,
        @Nullable String waits,
        @Nullable String stack,
        @Nullable Long status,
        @Nullable String traceId)
        implements Interval {
    /** The event must be one of {@link #isOne}. */
    public static Request of(Event event) {
        List<RequestSpan> spans = RequestSpan.of(event);
        return new Request(
                event.type(),
                nameOf(event),
                requireNonNull(event.thread()),
                spans,
                event.start(),
                event.end(),
                Requests.waitsOf(event),
                event.stack(),
                spans.isEmpty() ? null : event.number(RequestEvents.STATUS),
                spans.isEmpty() ? null : event.text(RequestEvents.TRACE_ID));
    }

    /** For an event of one of the {@linkplain Requests#isRequestType types}. The agent's instants last one tick. */
    public static boolean isOne(Event event) {
        return event.duration() > 1 && event.thread() != null;
    }

    /** Whether that is the name of a request that had not completed when its event was written. */
    public static boolean isInProgress(String name) {
        return name.endsWith(RequestEvents.IN_PROGRESS_MARK);
    }

    public static String nameOf(Event event) {
        String type = event.type();
        if (type.equals(RequestEvents.REQUEST.name())) {
            return String.valueOf(event.text(RequestEvents.NAME));
        }
        return type.equals(KernelEvents.METHOD_CALL.name()) ? String.valueOf(event.text(KernelEvents.METHOD)) : type;
    }
}
