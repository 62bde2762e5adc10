package dev.bpfjfr.analysis.page;

import static java.util.Objects.requireNonNull;

import com.google.gson.stream.JsonWriter;
import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.event.EventSink;
import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.explain.Breakdown;
import dev.bpfjfr.analysis.explain.Explainer;
import dev.bpfjfr.analysis.explain.Occurrence;
import dev.bpfjfr.analysis.explain.Part;
import dev.bpfjfr.analysis.explain.Step;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.analysis.model.Activity;
import dev.bpfjfr.analysis.model.RecordingModel;
import dev.bpfjfr.analysis.model.Request;
import dev.bpfjfr.analysis.model.Requests;
import dev.bpfjfr.analysis.report.Endpoints;
import dev.bpfjfr.analysis.report.Term;
import dev.bpfjfr.analysis.text.English;
import dev.bpfjfr.analysis.text.Formats;
import dev.bpfjfr.analysis.text.Phrases;
import dev.bpfjfr.protocol.catalog.CauseId;
import dev.bpfjfr.protocol.layout.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The requests that can be opened: the slowest of each endpoint and of each stretch of time, with their trees and steps. */
final class RequestData {
    private static final int MOST_OF_ENDPOINTS = 500;
    private static final int BUCKETS = 120;
    private static final int MOST_STEPS = 250;
    private static final int MOST_TERMS = 8;

    /** A term under this share of its request is left out. */
    private static final double LEAST_SHARE = 0.005;

    private record Line(
            long nanos,
            CauseId cause,
            String text,
            boolean isEstimate,
            List<String> stack,
            Part.Location.@Nullable Of stackOf,
            List<String> wakerStack,
            List<Line> lines) {}

    private record Bar(
            RecordedThread thread,
            Interval time,
            @Nullable Activity activity,
            List<String> javaStack,
            List<String> kernelStack) {}

    /** @param barCount with those that are left out */
    private record Opened(Request request, List<Line> lines, List<String> notes, List<Bar> bars, int barCount) {}

    private final Clock clock;
    private final Frames frames;
    private final List<Request> ofEndpoints;
    private final IdentityHashMap<Request, Opened> opened = new IdentityHashMap<>();
    private final Map<Integer, Opened> byBucket = new TreeMap<>();
    private final Set<String> names;

    RequestData(Clock clock, Frames frames, List<Endpoints.Endpoint> endpoints) {
        this.clock = clock;
        this.frames = frames;
        names = endpoints.stream().map(Endpoints.Endpoint::name).collect(Collectors.toSet());
        // Every endpoint's slowest comes before any one's second slowest.
        int most = endpoints.stream()
                .mapToInt(endpoint -> endpoint.slow().size())
                .max()
                .orElse(0);
        ofEndpoints = IntStream.range(0, most)
                .boxed()
                .flatMap(rank -> endpoints.stream()
                        .flatMap(endpoint -> endpoint.slow().stream().skip(rank).limit(1)))
                .limit(MOST_OF_ENDPOINTS)
                .toList();
    }

    /** Is given the events of one segment, and then opens those that it has chosen. */
    final class Chooser implements EventSink {
        private final Map<Integer, Request> slowest = new HashMap<>();

        @Override
        public Consumer<Event> forType(String type) {
            return !Requests.isRequestType(type)
                    ? IGNORE
                    : event -> {
                        int bucket = clock.bucket(event.end(), BUCKETS);
                        Opened earlier = byBucket.get(bucket);
                        Request best = slowest.getOrDefault(bucket, earlier == null ? null : earlier.request);
                        if ((best == null || event.duration() > best.nanos())
                                && Request.isOne(event)
                                && names.contains(Request.nameOf(event))) {
                            slowest.put(bucket, Request.of(event));
                        }
                    };
        }

        void open(RecordingModel model, Explainer explainer) {
            ofEndpoints.stream()
                    .filter(model::owns)
                    .forEach(request -> opened.put(request, explain(request, model, explainer)));
            slowest.forEach((bucket, request) -> byBucket.put(bucket, explain(request, model, explainer)));
        }
    }

    private Opened explain(Request request, RecordingModel model, Explainer explainer) {
        List<Step> steps = new ArrayList<>();
        Breakdown breakdown = explainer.explain(Occurrence.of(request), steps::add);
        List<Bar> bars = steps.stream()
                .sorted(Comparator.comparingLong(step -> -step.nanos()))
                .limit(MOST_STEPS)
                .map(step -> new Bar(
                        step.thread(),
                        new Interval.Span(step.start(), step.end()),
                        step.activity(),
                        frames.of(step.javaStack()),
                        frames.of(step.kernelStack())))
                .toList();
        return new Opened(
                request,
                lines(Term.of(breakdown.parts(), model.measurements().mainClass(), request.stack()), request),
                English.each(breakdown.notes()),
                bars,
                steps.size());
    }

    private List<Line> lines(List<Term> terms, Request request) {
        return terms.stream()
                .filter(term -> term.nanos() >= LEAST_SHARE * request.nanos())
                .limit(MOST_TERMS)
                .map(term -> {
                    Part part = term.part();
                    return new Line(
                            term.nanos(),
                            part.cause(),
                            term.text(Formats::duration),
                            part.isEstimate(),
                            frames.of(part.stack()),
                            part.location() == null ? null : part.location().of(),
                            frames.of(
                                    part.awaited() == null
                                            ? null
                                            : part.awaited().stack()),
                            // The description of a thread that a pause waited for holds its one part.
                            part.activity() instanceof Activity.AwaitingThread
                                    ? List.of()
                                    : lines(term.parts(), request));
                })
                .toList();
    }

    /** @param share of what it has, to write */
    void write(JsonWriter out, Tables tables, double share) throws IOException {
        Map<List<Object>, Opened> distinct = new LinkedHashMap<>();
        Stream.concat(
                        ofEndpoints.stream()
                                .limit((long)
                                        Math.max(names.size() * Math.min(1, 8 * share), share * MOST_OF_ENDPOINTS))
                                .map(request -> requireNonNull(opened.get(request))),
                        byBucket.values().stream()
                                .sorted(Comparator.comparingLong(each -> -each.request.nanos()))
                                .limit((long) (share * BUCKETS)))
                .forEach(each -> distinct.putIfAbsent(
                        List.of(each.request.thread(), each.request.start(), each.request.end()), each));
        Json.writeObjects(out, distinct.values(), (json, each) -> {
            Request request = each.request;
            json.name("name")
                    .value(tables.text(request.name()))
                    .name("thread")
                    .value(tables.text(request.thread().name()));
            clock.write(json.name("time").beginArray(), request).endArray();
            json.name("status").value(request.status()).name("trace").value(tables.text(request.traceId()));
            Json.writeTexts(json.name("notes"), each.notes);
            writeLines(json.name("lines"), each.lines, tables);
            json.name("barCount").value(each.barCount).name("bars").beginArray();
            List<RecordedThread> threads = new ArrayList<>(List.of(request.thread()));
            for (Bar bar : each.bars.stream()
                    .limit((long) Math.ceil(Math.sqrt(share) * MOST_STEPS))
                    .toList()) {
                if (!threads.contains(bar.thread)) {
                    threads.add(bar.thread);
                }
                clock.write(json.beginArray().value(threads.indexOf(bar.thread)), bar.time);
                if (bar.activity != null) {
                    json.value(tables.text(bar.activity.cause().id()))
                            .value(tables.text(English.of(Phrases.of(bar.activity))));
                    json.value(tables.stack(bar.javaStack)).value(tables.stack(bar.kernelStack));
                }
                json.endArray();
            }
            json.endArray().name("threads").beginArray();
            for (RecordedThread thread : threads) {
                json.value(tables.text(thread.name()));
            }
            json.endArray();
        });
    }

    private static void writeLines(JsonWriter out, List<Line> lines, Tables tables) throws IOException {
        out.beginArray();
        for (Line line : lines) {
            out.beginArray()
                    .value(line.nanos / 1000)
                    .value(tables.text(line.cause.id()))
                    .value(tables.text(line.text))
                    .value(line.isEstimate ? 1 : 0);
            out.value(tables.stack(line.stack))
                    .value(tables.text(line.stackOf == null ? null : line.stackOf.name()))
                    .value(tables.stack(line.wakerStack));
            writeLines(out, line.lines, tables);
            out.endArray();
        }
        out.endArray();
    }
}
