package dev.bpfjfr.analysis.rules;

import dev.bpfjfr.analysis.explain.Breakdown;
import dev.bpfjfr.analysis.explain.Part;
import dev.bpfjfr.analysis.model.JavaStacks;
import dev.bpfjfr.analysis.rules.ExplainedRequests.Explained;
import dev.bpfjfr.analysis.text.Phrase;
import dev.bpfjfr.analysis.text.Phrases;
import dev.bpfjfr.analysis.text.Template;
import dev.bpfjfr.protocol.catalog.CauseId;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the slowest of the application's own events and timed calls spent their time on. */
final class SlowRequests {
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

    static List<Explained> of(Analysis analysis) {
        return analysis.requests().slowest();
    }

    /** The chosen parts, under the activity that most of their time went to. Null if there are none. */
    static @Nullable Share share(Analysis analysis, BiPredicate<Explained, Part> chosen) {
        return sum(
                analysis, request -> request.breakdown().parts().stream().filter(part -> chosen.test(request, part)));
    }

    /** Likewise, and with those of the threads that worked for the request, as opposed to holding a pool or a lock. */
    static @Nullable Share shareOnAnyThread(Analysis analysis, Predicate<Part> chosen) {
        return sum(
                analysis,
                request -> find(
                        request.breakdown().parts(),
                        chosen,
                        part -> part.cause().equals(CauseId.THREAD)
                                && part.awaited() != null
                                && !request.waitedForPeer(part)));
    }

    private static @Nullable Share sum(Analysis analysis, Function<Explained, Stream<Part>> chosen) {
        List<Breakdown> having = of(analysis).stream()
                .map(request -> new Breakdown(
                        request.breakdown().event(), chosen.apply(request).toList(), List.of()))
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

    /** The outermost chosen parts, here and below those that may be opened. */
    static Stream<Part> find(List<Part> parts, Predicate<Part> chosen, Predicate<Part> opened) {
        return parts.stream()
                .flatMap(part -> chosen.test(part)
                        ? Stream.of(part)
                        : find(opened.test(part) ? part.parts() : List.of(), chosen, opened));
    }

    static double badness(@Nullable Share share, Analysis analysis, Limit perRequest, Limit.Values limits) {
        return share == null ? 0 : (double) share.nanos / of(analysis).size() / perRequest.in(limits);
    }

    static Phrase spent(Share share, Analysis analysis) {
        Phrase doing = located(Phrases.of(share.largest.activity()), share.largest, analysis, share.eventStack);
        return Template.IN_SLOW_REQUESTS.of(share.requests, of(analysis).size(), share.nanos / share.requests, doing);
    }

    /** A part in words, with the code that it was in. */
    static Phrase located(Phrase doing, Part part, Analysis analysis, @Nullable String eventStack) {
        Part.Location location = part.location();
        if (location == null || location.of() == Part.Location.Of.EVENT) {
            return doing;
        }
        String frame = JavaStacks.innermostOutsideJdk(location.stack());
        String own = JavaStacks.applicationFrame(
                location.stack(), analysis.measurements().mainClass(), eventStack);
        return own == null || own.equals(frame)
                ? Template.LOCATED.of(doing, frame)
                : Template.LOCATED_FROM.of(doing, frame, own);
    }
}
