package dev.bpfjfr.analysis.model;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import dev.bpfjfr.analysis.event.EventSink;
import dev.bpfjfr.analysis.event.EventSource;
import dev.bpfjfr.analysis.event.PlainEvent;
import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.analysis.rules.Analysis;
import dev.bpfjfr.protocol.catalog.AgentEvents;
import dev.bpfjfr.protocol.catalog.Catalog;
import dev.bpfjfr.protocol.catalog.FeatureNames;
import java.util.List;

/** Made-up recordings. */
public final class Models {
    public static final RecordedThread WORKER = RecordedThread.ofJava(20, "worker", false);
    public static final RecordedThread OTHER = RecordedThread.ofJava(21, "other", false);

    private Models() {}

    public static PlainEvent status(String feature, boolean active, long millis) {
        return PlainEvent.of(AgentEvents.FEATURE.name(), null, millis, millis)
                .with(AgentEvents.FEATURE_NAME, feature)
                .with(AgentEvents.ACTIVE, active);
    }

    /** Ten seconds in which the agent ran with its defaults, and these events. */
    public static EventSource withAgent(List<PlainEvent> events) {
        return recording(
                List.of(
                        status(FeatureNames.STALLS, true, 0),
                        status(FeatureNames.PROGRAMS, true, 0),
                        status(FeatureNames.PROGRAMS, true, 10_000)),
                events);
    }

    public static EventSource withAgent(PlainEvent... events) {
        return withAgent(List.of(events));
    }

    /** Ten seconds in which BPF was refused, and these events. */
    public static EventSource sampled(PlainEvent... events) {
        return recording(
                List.of(
                        status(FeatureNames.STALLS, false, 0),
                        status(FeatureNames.SAMPLING, true, 0),
                        status(FeatureNames.SAMPLING, true, 10_000)),
                List.of(events));
    }

    public static EventSource withoutAgent(PlainEvent... events) {
        return sink -> feed(sink, List.of(events));
    }

    private static EventSource recording(List<PlainEvent> statuses, List<PlainEvent> events) {
        return sink -> {
            Catalog.types().forEach(type -> sink.forType(type.name()));
            feed(sink, statuses);
            feed(sink, events);
        };
    }

    /** Of all of it, in one segment. */
    public static RecordingModel model(EventSource recording) {
        return assertDoesNotThrow(() -> RecordingModel.of(
                recording,
                RecordingSummary.of(recording, Interval.Span.ALWAYS),
                new Segment(Interval.Span.ALWAYS, Interval.Span.ALWAYS)));
    }

    public static Analysis analysis(EventSource recording) {
        return assertDoesNotThrow(() -> Analysis.of(recording));
    }

    public static void feed(EventSink sink, List<PlainEvent> events) {
        events.forEach(event -> sink.forType(event.type()).accept(event));
    }
}
