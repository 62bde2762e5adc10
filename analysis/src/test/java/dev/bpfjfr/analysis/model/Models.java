package dev.bpfjfr.analysis.model;

import dev.bpfjfr.analysis.event.EventSink;
import dev.bpfjfr.analysis.event.PlainEvent;
import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.protocol.catalog.AgentEvents;
import dev.bpfjfr.protocol.catalog.Catalog;
import dev.bpfjfr.protocol.catalog.FeatureNames;
import java.util.List;

/** Models of made-up recordings. */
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
    public static RecordingModel withAgent(List<PlainEvent> events) {
        RecordingModel.Builder builder = new RecordingModel.Builder();
        Catalog.types().forEach(type -> builder.forType(type.name()));
        List<PlainEvent> statuses = List.of(
                status(FeatureNames.STALLS, true, 0),
                status(FeatureNames.PROGRAMS, true, 0),
                status(FeatureNames.PROGRAMS, true, 10_000));
        feed(builder, statuses);
        feed(builder, events);
        return builder.build();
    }

    public static RecordingModel withAgent(PlainEvent... events) {
        return withAgent(List.of(events));
    }

    /** Ten seconds in which BPF was refused, and these events. */
    public static RecordingModel sampled(PlainEvent... events) {
        RecordingModel.Builder builder = new RecordingModel.Builder();
        Catalog.types().forEach(type -> builder.forType(type.name()));
        feed(
                builder,
                List.of(
                        status(FeatureNames.STALLS, false, 0),
                        status(FeatureNames.SAMPLING, true, 0),
                        status(FeatureNames.SAMPLING, true, 10_000)));
        feed(builder, List.of(events));
        return builder.build();
    }

    public static RecordingModel withoutAgent(PlainEvent... events) {
        RecordingModel.Builder builder = new RecordingModel.Builder();
        feed(builder, List.of(events));
        return builder.build();
    }

    public static void feed(EventSink sink, List<PlainEvent> events) {
        events.forEach(event -> sink.forType(event.type()).accept(event));
    }
}
