package dev.bpfjfr.jmc.parser;

import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.explain.Breakdown;
import dev.bpfjfr.analysis.explain.Explainer;
import dev.bpfjfr.analysis.explain.Occurrence;
import dev.bpfjfr.analysis.explain.Part;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.analysis.model.JvmWait;
import dev.bpfjfr.analysis.model.PauseKind;
import dev.bpfjfr.analysis.model.RecordingModel;
import dev.bpfjfr.analysis.model.RecordingSummary;
import dev.bpfjfr.analysis.model.Request;
import dev.bpfjfr.analysis.model.Segment;
import dev.bpfjfr.analysis.text.English;
import dev.bpfjfr.analysis.text.Phrases;
import dev.bpfjfr.analysis.text.Template;
import dev.bpfjfr.protocol.catalog.CauseId;
import dev.bpfjfr.protocol.catalog.KernelEvents;
import dev.bpfjfr.protocol.catalog.RequestEvents;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmc.flightrecorder.parser.IEventSink;
import org.openjdk.jmc.flightrecorder.parser.ValueField;

/**
 * Gives each request and timed call its main cause. That takes its own totals, and the JVM's waits and pauses during it, which
 * may be in any chunk. So those events are held back until the whole recording has been parsed. Any thread may use it.
 */
final class MainCauses {
    @SuppressWarnings("ArrayRecordComponent") // They are never compared.
    private record Held(
            IEventSink sink, JmcEvent event, @Nullable Object[] values) {}

    private final RecordingModel.Builder waits = new RecordingModel.Builder(
            new RecordingSummary(Interval.Span.ALWAYS), new Segment(Interval.Span.ALWAYS, Interval.Span.ALWAYS));
    private final List<Held> held = new ArrayList<>();

    static boolean areOf(String type) {
        return type.equals(RequestEvents.REQUEST.name()) || type.equals(KernelEvents.METHOD_CALL.name());
    }

    /** Passes the JDK's events on, and notes the pauses and the waits that the kernel cannot name. */
    IEventSink noting(String type, List<ValueField> fields, IEventSink sink) {
        JvmWait wait = JvmWait.ofType(type);
        if (wait == null
                ? Stream.of(PauseKind.values()).noneMatch(pause -> pause.type().equals(type))
                : !wait.isAsleepThroughout()) {
            return sink;
        }
        JmcEvent event = JmcEvent.withFields(type, fields);
        Consumer<Event> noted = waits.forType(type);
        return values -> {
            synchronized (this) {
                noted.accept(event.of(index -> values[index]));
            }
            sink.addEvent(values);
        };
    }

    /** @param fields the last is for the main cause */
    IEventSink holding(String type, List<ValueField> fields, IEventSink sink) {
        JmcEvent event = JmcEvent.withFields(type, fields);
        return values -> {
            synchronized (this) {
                held.add(new Held(sink, event, values.clone()));
            }
        };
    }

    synchronized void release() {
        Explainer explainer = new Explainer(waits.build());
        for (Held each : held) {
            Event event = each.event.of(index -> each.values[index]);
            Part main = Request.isOne(event)
                    ? Breakdown.main(
                            explainer.explain(Occurrence.of(Request.of(event))).parts())
                    : null;
            each.values[each.values.length - 1] =
                    main == null ? null : words(main).intern();
            each.sink.addEvent(each.values);
        }
        held.clear();
    }

    /** The JVM has its own words for a sleep, but records only the long ones. */
    private static String words(Part part) {
        return English.of(
                part.cause().equals(CauseId.SLEEP) ? Template.IN_A_TIMED_SLEEP.of() : Phrases.of(part.activity()));
    }
}
