package dev.bpfjfr.protocol.catalog;

import dev.bpfjfr.protocol.layout.Field;
import dev.bpfjfr.protocol.layout.Layout;
import dev.bpfjfr.protocol.layout.Unit;
import java.time.Duration;

/** The event types of HTTP requests. docs/requests.md has the formats of their JSON fields. */
public final class RequestEvents {
    public static final Duration DEFAULT_THRESHOLD = Duration.ofMillis(10);

    public static final Field NAME =
            Field.text("name", "Name", "The method, and the route or the path with its ids folded");
    public static final Field STATUS = Field.integer("status", "Status", "Of the response");
    public static final Field TRACE_ID =
            Field.text("traceId", "Trace Id", "Of OpenTelemetry's current span, or else of the traceparent header");
    public static final Field QUEUE_TIME =
            Field.number("queueTime", "Queue", "From when the server saw it until a thread took it", Unit.NANOSECONDS);
    public static final Field SPANS = Field.text(
            "spans", "Spans", "If several threads or turns worked on it: each one's times and waits, as JSON");

    public static final Layout REQUEST = KernelEvents.type(
                    "Request",
                    "Request",
                    "Where the time of one request went, from its arrival to its completion",
                    "Requests")
            .add(
                    NAME,
                    STATUS,
                    TRACE_ID,
                    QUEUE_TIME,
                    KernelEvents.ON_CPU_TIME.describedAs("Running in the server's threads" + KernelEvents.IF_KNOWN),
                    KernelEvents.RUN_QUEUE_TIME.describedAs("Runnable but not running" + KernelEvents.IF_KNOWN),
                    KernelEvents.BLOCKED_TIME.describedAs(
                            "Asleep, or waiting for an asynchronous answer" + KernelEvents.IF_KNOWN),
                    KernelEvents.WAITS,
                    SPANS,
                    KernelEvents.TIMES_ARE_ESTIMATED)
            .build(true);

    public static final Field HISTOGRAM =
            Field.text("histogram", "Histogram", "Pairs of a duration in nanoseconds and a count, as JSON");

    public static final Layout SUMMARY = KernelEvents.type(
                    "RequestSummary",
                    "Request Summary",
                    "All requests of one name that completed in a period",
                    "Requests")
            .add(NAME, WaitEvents.COUNT, HISTOGRAM)
            .build(false);

    /** Ends the name of a request that was written while still in flight, so that no reader takes it for completed. */
    public static final String IN_PROGRESS_MARK = " (in progress)";

    // The keys of a span, beside "waits". Its times are nanoseconds from the request's arrival.
    public static final String SPAN_IS_TASK = "task";
    public static final String SPAN_THREAD = "thread";
    public static final String SPAN_FROM = "from";
    public static final String SPAN_QUEUED = "queued";
    public static final String SPAN_START = "start";
    public static final String SPAN_END = "end";

    // The keys of a thread.
    public static final String THREAD_ID = "id";
    public static final String THREAD_NAME = "name";
    public static final String THREAD_IS_VIRTUAL = "virtual";

    private RequestEvents() {}
}
