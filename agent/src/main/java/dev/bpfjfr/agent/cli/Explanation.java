package dev.bpfjfr.agent.cli;

import static java.util.Objects.requireNonNull;

import com.google.gson.stream.JsonWriter;
import dev.bpfjfr.analysis.RecordingException;
import dev.bpfjfr.analysis.event.EventSource;
import dev.bpfjfr.analysis.explain.Breakdown;
import dev.bpfjfr.analysis.explain.Explainer;
import dev.bpfjfr.analysis.explain.Occurrence;
import dev.bpfjfr.analysis.explain.Part;
import dev.bpfjfr.analysis.explain.SlowestEvents;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.analysis.model.RecordingModel;
import dev.bpfjfr.analysis.model.RecordingSummary;
import dev.bpfjfr.analysis.model.Segment;
import dev.bpfjfr.analysis.model.SegmentModels;
import dev.bpfjfr.analysis.report.Term;
import dev.bpfjfr.analysis.text.English;
import dev.bpfjfr.analysis.text.Formats;
import dev.bpfjfr.analysis.text.Phrase;
import dev.bpfjfr.analysis.text.Template;
import dev.bpfjfr.protocol.catalog.RequestEvents;
import dev.bpfjfr.protocol.layout.Json;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What {@code explain} prints, as text or as JSON. */
final class Explanation {
    private static final int MOST_FIELDS = 4;
    private static final int MOST_GROUPS = 20;

    private final RecordingSummary summary;
    private final IdentityHashMap<Occurrence, Breakdown> explained = new IdentityHashMap<>();
    private final SlowestEvents.Result slowest;
    private final @Nullable String groupField;
    private final List<SlowestEvents.Result> groups;
    private final Set<Phrase> notes = new LinkedHashSet<>();

    /** Reads the segments of the recording that have the events. */
    Explanation(
            EventSource recording,
            RecordingSummary summary,
            SlowestEvents.Result slowest,
            @Nullable String groupField,
            List<SlowestEvents.Result> groups)
            throws RecordingException {
        this.summary = summary;
        this.slowest = slowest;
        this.groupField = groupField;
        this.groups = groups;
        List<Occurrence> events = Stream.concat(Stream.of(slowest), groups.stream())
                .flatMap(result -> result.events().stream())
                .toList();
        List<Segment> having = Segment.split(recording.extents(), Segment.BYTES, Interval.Span.ALWAYS, events).stream()
                .filter(segment ->
                        events.stream().anyMatch(event -> segment.owned().contains(event.end())))
                .toList();
        try (SegmentModels models = new SegmentModels(recording, summary, having)) {
            while (models.hasNext()) {
                explain(events, models.next());
            }
        }
    }

    private void explain(List<Occurrence> events, RecordingModel model) {
        Explainer explainer = new Explainer(model);
        events.stream().filter(model::owns).forEach(event -> explained.put(event, explainer.explain(event)));
    }

    private List<Breakdown> explain(SlowestEvents.Result events) {
        return events.events().stream()
                .map(event -> requireNonNull(explained.get(event)))
                .toList();
    }

    private List<Term> terms(List<Breakdown> breakdowns) {
        List<Part> parts = breakdowns.size() == 1 ? breakdowns.get(0).parts() : Breakdown.sum(breakdowns);
        return Term.of(
                parts,
                summary.measurements().mainClass(),
                breakdowns.isEmpty() ? null : breakdowns.get(0).event().stack());
    }

    private static long nanos(List<Breakdown> breakdowns) {
        return breakdowns.stream().mapToLong(each -> each.event().nanos()).sum();
    }

    String text() {
        String events = Formats.count(slowest.count(), Formats.name(slowest.name()) + " event");
        // Only slow requests have events, so their median would not be the service's.
        String median = isOfRequests()
                ? ". The whole recording counts "
                        + Formats.count(summary.requestTotals().count(), "request") + "."
                : ". The median is " + Formats.duration(slowest.medianNanos()) + ".";
        List<String> paragraphs = new ArrayList<>();
        if (slowest.count() == 0) {
            return "No " + Formats.name(slowest.name()) + " event fits. The recording runs from "
                    + Formats.time(summary.coverage().start()) + " to "
                    + Formats.time(summary.coverage().end()) + ".";
        } else if (groupField == null) {
            paragraphs.add("The slowest " + slowest.events().size() + " of " + events + median);
            explain(slowest).forEach(each -> paragraphs.add(tree(heading(each.event()) + "  ", List.of(each))));
        } else {
            paragraphs.add(events + " in " + Formats.count(groups.size(), "group") + median);
            groups.stream().limit(MOST_GROUPS).forEach(group -> paragraphs.add(tree(heading(group), explain(group))));
            if (groups.size() > MOST_GROUPS) {
                paragraphs.add(
                        "The other " + (groups.size() - MOST_GROUPS) + " took less time in all. --json has them.");
            }
        }
        notes.addAll(Explainer.caveats(summary.coverage()));
        notes.forEach(note -> paragraphs.add(Terminal.wrap("", English.of(note))));
        return String.join("\n\n", paragraphs);
    }

    private String tree(String heading, List<Breakdown> breakdowns) {
        TermTree tree = new TermTree(nanos(breakdowns), terms(breakdowns));
        breakdowns.forEach(each -> notes.addAll(each.notes()));
        if (tree.hasEstimates()) {
            notes.add(Template.ESTIMATES.of());
        }
        return (heading + tree.total() + "\n" + tree.lines()).stripTrailing();
    }

    private String heading(SlowestEvents.Result group) {
        return Formats.name(groupField) + (group.name() == null ? " is absent" : " = " + Formats.name(group.name()))
                + ": "
                + Formats.count(group.count(), "event") + typical(group)
                + ". The slowest "
                + (group.events().size() == 1 ? "" : group.events().size() + " together ") + "took ";
    }

    private boolean isOfRequests() {
        return RequestEvents.REQUEST.name().equals(slowest.name());
    }

    private String typical(SlowestEvents.Result group) {
        if (!isOfRequests()) {
            return ", median " + Formats.duration(group.medianNanos());
        }
        return summary.requestTotals().all().stream()
                .filter(named -> RequestEvents.NAME.name().equals(groupField)
                        && named.name().equals(group.name()))
                .map(named ->
                        ". The whole recording counts " + named.durations().count() + ", with a median of "
                                + Formats.duration(named.durations().percentile(50)) + " and a 99th percentile of "
                                + Formats.duration(named.durations().percentile(99)))
                .findFirst()
                .orElse("");
    }

    private static String heading(Occurrence event) {
        if (!event.spans().isEmpty()) {
            Map<String, String> fields = event.fields();
            String status = fields.get(RequestEvents.STATUS.name());
            String trace = fields.get(RequestEvents.TRACE_ID.name());
            return Formats.name(fields.get(RequestEvents.NAME.name()))
                    + (status == null ? "" : "  " + Formats.name(status))
                    + (trace == null ? "" : "  trace " + Formats.name(trace))
                    + "  " + Formats.time(event.start()) + (event.thread() == null ? "" : " on " + threadName(event));
        }
        return Formats.time(event.start())
                + (event.thread() == null ? "" : " on " + threadName(event))
                + event.fields().entrySet().stream()
                        .limit(MOST_FIELDS)
                        .map(field -> ", " + Formats.name(field.getKey()) + " = " + Formats.name(field.getValue()))
                        .collect(Collectors.joining());
    }

    private static @Nullable String threadName(Occurrence event) {
        return event.thread() == null ? null : Formats.name(event.thread().name());
    }

    void write(JsonWriter out) throws IOException {
        out.beginObject().name("type").value(slowest.name());
        out.name("count").value(slowest.count()).name("medianNanos").value(slowest.medianNanos());
        Json.writeTexts(out.name("caveats"), English.each(Explainer.caveats(summary.coverage())));
        Json.writeObjects(out.name("events"), explain(slowest), this::write);
        if (groupField != null) {
            Json.writeObjects(out.name("groups"), groups, (json, group) -> {
                List<Breakdown> breakdowns = explain(group);
                json.name("value").value(group.name()).name("count").value(group.count());
                json.name("medianNanos")
                        .value(group.medianNanos())
                        .name("nanos")
                        .value(nanos(breakdowns));
                Json.writeObjects(json.name("parts"), terms(breakdowns), (inner, term) -> term.writeMembers(inner));
                Json.writeObjects(json.name("events"), breakdowns, this::write);
            });
        }
        out.endObject();
    }

    private void write(JsonWriter json, Breakdown breakdown) throws IOException {
        Occurrence event = breakdown.event();
        json.name("startTime").value(Instant.ofEpochSecond(0, event.start()).toString());
        json.name("nanos").value(event.nanos()).name("thread").value(threadName(event));
        json.name("fields").beginObject();
        for (Map.Entry<String, String> field : event.fields().entrySet()) {
            json.name(field.getKey()).value(field.getValue());
        }
        Json.writeObjects(
                json.endObject().name("parts"), terms(List.of(breakdown)), (inner, term) -> term.writeMembers(inner));
        Json.writeTexts(json.name("notes"), English.each(breakdown.notes()));
    }
}
