package dev.bpfjfr.it.servers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.support.Explained;
import dev.bpfjfr.it.support.Recorded;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordedEvent;

/** A recording's requests, found by the trace ids that the client sent. */
public final class Requests {
    public static final String TYPE = "kernel.Request";

    private final Recorded recorded;
    private final List<Explained> explained;

    public Requests(Recorded recorded) throws Exception {
        this.recorded = recorded;
        explained = Explained.events(recorded.file(), TYPE, "--top", 1000);
    }

    public Recorded recorded() {
        return recorded;
    }

    public RecordedEvent event(Answer answer) {
        return recorded.only(TYPE, "traceId", answer.traceId());
    }

    public Explained explained(Answer answer) {
        return explained.stream()
                .filter(request -> request.json().get("fields").toString().contains(answer.traceId()))
                .findFirst()
                .orElseThrow(() -> new AssertionError("explain does not show " + answer));
    }

    /** For each name, the total of its summaries. */
    public static Map<String, Long> counts(Recorded recorded) {
        return recorded.events("kernel.RequestSummary").stream()
                .collect(Collectors.groupingBy(
                        summary -> summary.getString("name"), Collectors.summingLong(each -> each.getLong("count"))));
    }

    /** Any one request can lose tens of milliseconds to another process, so the tests judge the middle one. */
    public static double median(List<Answer> answers, ToDoubleFunction<Answer> measure) {
        assertThat(answers).hasSizeGreaterThanOrEqualTo(3);
        return answers.stream().mapToDouble(measure).sorted().toArray()[answers.size() / 2];
    }

    /**
     * Expects 90% of a planted delay in the parts that a path leads to.
     *
     * @param path a test for each level of the tree, from the request's own parts down. Levels between may be passed over
     */
    @SafeVarargs
    public final void assertFound(List<Answer> answers, ToLongFunction<Answer> planted, Predicate<Explained>... path) {
        assertFound(0.9, answers, planted, path);
    }

    @SafeVarargs
    public final void assertFound(
            double least, List<Answer> answers, ToLongFunction<Answer> planted, Predicate<Explained>... path) {
        Answer last = answers.get(answers.size() - 1);
        assertThat(share(answers, planted, path))
                .as("the share of the planted delay; the last was %s, explained as %s", last, explained(last))
                .isGreaterThanOrEqualTo(least);
    }

    @SafeVarargs
    public final double share(List<Answer> answers, ToLongFunction<Answer> planted, Predicate<Explained>... path) {
        return median(answers, answer -> {
            Stream<Explained> parts = Stream.of(explained(answer));
            for (Predicate<Explained> step : path) {
                parts = parts.flatMap(part -> outermost(part, step));
            }
            return (double) Explained.sum(parts) / planted.applyAsLong(answer);
        });
    }

    /** A part's own parts are within its time, so they must not be added to it. */
    private static Stream<Explained> outermost(Explained parent, Predicate<Explained> chosen) {
        return parent.parts().stream().flatMap(part -> chosen.test(part) ? Stream.of(part) : outermost(part, chosen));
    }

    public static Predicate<Explained> cause(String cause) {
        return part -> part.is(cause, null);
    }
}
