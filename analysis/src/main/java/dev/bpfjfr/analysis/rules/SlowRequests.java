package dev.bpfjfr.analysis.rules;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.analysis.explain.Breakdown;
import dev.bpfjfr.analysis.explain.Explainer;
import dev.bpfjfr.analysis.explain.Occurrence;
import dev.bpfjfr.analysis.explain.Part;
import dev.bpfjfr.analysis.model.JavaStacks;
import dev.bpfjfr.analysis.model.RecordingModel;
import dev.bpfjfr.analysis.text.Phrase;
import dev.bpfjfr.analysis.text.Phrases;
import dev.bpfjfr.analysis.text.Template;
import dev.bpfjfr.protocol.catalog.CauseId;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the slowest of the application's own events and timed calls spent their time on. */
final class SlowRequests {
    /** Several rules ask, and a breakdown refers to no model. */
    private static final Map<RecordingModel, List<Breakdown>> EXPLAINED = new WeakHashMap<>();

    /** Parts of those requests, added up. */
    record Share(
            Part largest,
            long nanos,
            long count,
            int requests,
            @Nullable String eventStack) {}

    private SlowRequests() {}

    static Limit limit(String rule, String what, long millis) {
        return Limit.millis(
                rule + ".perRequest",
                "Time in each slow request",
                "Warn when the slowest 300 requests spend this long each, on average, " + what
                        + ". Inform at a fifth of it",
                millis);
    }

    static synchronized List<Breakdown> of(RecordingModel model) {
        return EXPLAINED.computeIfAbsent(model, first -> {
            Explainer explainer = new Explainer(model);
            return model.requests().slowest().stream()
                    .map(request -> explainer.explain(Occurrence.of(request)))
                    .toList();
        });
    }

    /** The chosen parts, under the activity that most of their time went to. Null if there are none. */
    static @Nullable Share share(RecordingModel model, BiPredicate<Occurrence, Part> chosen) {
        return sum(model, request -> request.parts().stream().filter(part -> chosen.test(request.event(), part)));
    }

    /** Likewise, and with those of the threads whose work a request waited for. */
    static @Nullable Share shareOnAnyThread(RecordingModel model, Predicate<Part> chosen) {
        return sum(model, request -> find(request.parts(), chosen, part -> isHandedOver(request.event(), part, model)));
    }

    private static @Nullable Share sum(RecordingModel model, Function<Breakdown, Stream<Part>> chosen) {
        List<Breakdown> having = of(model).stream()
                .map(request ->
                        new Breakdown(request.event(), chosen.apply(request).toList(), List.of()))
                .filter(request -> !request.parts().isEmpty())
                .toList();
        List<Part> parts = Breakdown.sum(having);
        return parts.isEmpty()
                ? null
                : new Share(
                        parts.get(0),
                        parts.stream().mapToLong(Part::nanos).sum(),
                        parts.stream().mapToLong(Part::count).sum(),
                        having.size(),
                        having.get(0).event().stack());
    }

    private static Stream<Part> find(List<Part> parts, Predicate<Part> chosen, Predicate<Part> opened) {
        return parts.stream()
                .flatMap(part -> chosen.test(part)
                        ? Stream.of(part)
                        : find(opened.test(part) ? part.parts() : List.of(), chosen, opened));
    }

    /** Whether the awaited thread worked for this request, and not for another one that held a pool or a lock. */
    private static boolean isHandedOver(Occurrence request, Part part, RecordingModel model) {
        Part.Awaited awaited = part.awaited();
        return part.cause().equals(CauseId.THREAD)
                && awaited != null
                && !model.requests().areServedByBoth(requireNonNull(request.thread()), awaited.thread());
    }

    static double badness(@Nullable Share share, RecordingModel model, Limit perRequest, Limit.Values limits) {
        return share == null ? 0 : (double) share.nanos / of(model).size() / perRequest.in(limits);
    }

    static Phrase spent(Share share, RecordingModel model) {
        Phrase doing = located(Phrases.of(share.largest.activity()), share.largest, model, share.eventStack);
        return Template.IN_SLOW_REQUESTS.of(share.requests, of(model).size(), share.nanos / share.requests, doing);
    }

    /** A part in words, with the code that it was in. */
    static Phrase located(Phrase doing, Part part, RecordingModel model, @Nullable String eventStack) {
        Part.Location location = part.location();
        if (location == null || location.of() == Part.Location.Of.EVENT) {
            return doing;
        }
        String frame = JavaStacks.innermostOutsideJdk(location.stack());
        String own = JavaStacks.applicationFrame(
                location.stack(), model.measurements().mainClass(), eventStack);
        return own == null || own.equals(frame)
                ? Template.LOCATED.of(doing, frame)
                : Template.LOCATED_FROM.of(doing, frame, own);
    }
}
