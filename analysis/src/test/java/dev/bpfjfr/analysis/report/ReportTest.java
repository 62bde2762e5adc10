package dev.bpfjfr.analysis.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.analysis.RecordingException;
import dev.bpfjfr.analysis.event.EventSource;
import dev.bpfjfr.analysis.event.PlainEvent;
import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.explain.Part;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.analysis.model.Models;
import dev.bpfjfr.analysis.model.RecordingSummary;
import dev.bpfjfr.analysis.model.Segment;
import dev.bpfjfr.analysis.model.StallTime;
import dev.bpfjfr.analysis.model.Waits;
import dev.bpfjfr.analysis.reader.RecordingReader;
import dev.bpfjfr.analysis.rules.Analysis;
import dev.bpfjfr.analysis.rules.Rules;
import dev.bpfjfr.protocol.catalog.RequestEvents;
import dev.bpfjfr.protocol.catalog.StallCause;
import dev.bpfjfr.protocol.catalog.WaitEvents;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ReportTest {
    private static Report report(EventSource recording, long segmentBytes) throws RecordingException {
        return new Report.Builder(recording, RecordingSummary.of(recording, Interval.Span.ALWAYS), Integer.MAX_VALUE)
                .build(Path.of("app.jfr"), null, segmentBytes, (model, explainer) -> {});
    }

    private static Report report(List<PlainEvent> events) throws RecordingException {
        return report(Models.withAgent(events), Segment.BYTES);
    }

    /** A request that is one stall. */
    private static List<PlainEvent> request(
            String name, int thread, long start, long millis, StallCause cause, String subject) {
        return List.of(
                PlainEvent.of(RequestEvents.REQUEST.name(), Waits.thread(thread), start, start + millis)
                        .with(RequestEvents.NAME, name),
                PlainEvent.of(RequestEvents.SUMMARY.name(), null, start, start + millis)
                        .with(RequestEvents.NAME, name)
                        .with(RequestEvents.HISTOGRAM, "[[" + millis * PlainEvent.MS + ",1]]"),
                PlainEvent.of(cause, Waits.thread(thread), start, start + millis)
                        .with(cause.subject(), subject));
    }

    /** The slowest 300 requests are all throttled, and the worst verdict is on a thread that serves none. */
    @Test
    void verdictsAreRankedByTheTimeOfAllRequestsAndNotOfTheSlowest() throws Exception {
        List<PlainEvent> events = new ArrayList<>();
        IntStream.range(0, 300)
                .forEach(i ->
                        events.addAll(request("GET /rare", i % 10, 300L * (i / 10), 100, StallCause.THROTTLE, "/pod")));
        IntStream.range(0, 3000)
                .forEach(i -> events.addAll(
                        request("GET /common", 10 + i % 30, 90L * (i / 30), 30, StallCause.PAGE_FAULT, "/index")));
        IntStream.range(0, 20)
                .forEach(i -> events.add(PlainEvent.of(StallCause.RECLAIM, Waits.thread(50 + i), 0, 9000)));

        Report report = report(events);

        assertThat(report.problems())
                .extracting(finding -> finding.rule().name())
                .containsExactly("Page Faults", "CPU Throttling", "Memory Reclaim");
        // Three quarters, from a sample of 300.
        assertThat(report.problems().get(0).cost().share()).isBetween(0.67, 0.83);
        assertThat(report.headline())
                .matches(
                        "The main problem is Page Faults, with \\d+% of the request time: GET /common lost the most, in page faults on /index.");
        assertThat(report.endpoints().slowest())
                .extracting(Endpoints.Endpoint::mainCause)
                .containsExactly("100% throttled by the quota of cgroup /pod", "100% in page faults on /index");
    }

    @Test
    void withoutRequestsTheHeadlineIsTheWorstVerdict() throws Exception {
        assertThat(report(List.of(PlainEvent.of(StallCause.THROTTLE, Models.WORKER, 0, 2000)))
                        .headline())
                .isEqualTo(
                        "The main problem is CPU Throttling: Threads were throttled for 2.0 s (200.0 ms each second) in 1 stall.");
        assertThat(report(List.of(PlainEvent.of(StallCause.THROTTLE, Models.WORKER, 0, 150)))
                        .headline())
                .startsWith("No rule warns of the application or its host, but CPU Throttling");
        assertThat(report(List.of()).headline()).startsWith("Nothing is wrong");
    }

    /** One request is throttled for 2 s, and another spends that long in a pause, with a GC thread queued for some of it. */
    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "3000; 0; CPU Throttling, with 40% of the request time: GET /a lost the most, throttled",
                "6000; 0; the pauses of the JVM itself, with 75% of the request time: GET /b lost the most, in a GC pause.",
                "6000; 4000; Pauses Stretched by the Kernel, with 50% of the request time: GET /b lost the most, in pauses with a GC thread queued"
            })
    void pausesAreTheMainProblemIfNoVerdictCostsHalfAsMuch(long paused, long queued, String problem) throws Exception {
        List<PlainEvent> events = new ArrayList<>(request("GET /a", 0, 0, 2000, StallCause.THROTTLE, "/pod"));
        events.addAll(
                request("GET /b", 1, 3000, paused, StallCause.THROTTLE, "/pod").subList(0, 2));
        events.add(PlainEvent.of("jdk.GCPhasePause", RecordedThread.ofVm("vm", "VM Thread"), 3000, 3000 + paused));
        events.add(PlainEvent.of(StallCause.RUN_QUEUE, RecordedThread.ofVm(0, "GC Thread#0"), 3000, 3000 + queued));

        assertThat(report(events).headline()).startsWith("The main problem is " + problem);
    }

    @Test
    void aRecordingThatCouldSeeLittleIsNotCalledFine() throws Exception {
        assertThat(report(Models.sampled(), Segment.BYTES).headline()).doesNotContain("Nothing");
        assertThat(report(Models.withoutAgent(), Segment.BYTES).headline()).doesNotContain("Nothing");
    }

    static Stream<Path> recordings() throws IOException {
        return Files.walk(Path.of("../integration-tests/src/test/resources"))
                .filter(file -> file.toString().endsWith(".jfr.gz"));
    }

    private static List<Object> findings(Report report) {
        List<Object> found = new ArrayList<>(List.of(report.overview()));
        Rules.judge(report.analysis()).stream()
                .map(finding -> finding.rule().id() + " " + finding.verdict().severity())
                .sorted()
                .forEach(found::add);
        report.endpoints()
                .slowest()
                .forEach(endpoint -> found.add(List.of(
                        endpoint.name(),
                        endpoint.parts().stream().mapToLong(Part::nanos).sum())));
        return found;
    }

    @ParameterizedTest
    @MethodSource("recordings")
    void segmentsChangeNoTotalAndNoVerdict(Path file) throws Exception {
        try (RecordingReader recording = RecordingReader.open(file, share -> {})) {
            long bytes = recording.extents().stream()
                    .mapToLong(EventSource.Extent::bytes)
                    .sum();

            assertThat(findings(report(recording, bytes / 3))).isEqualTo(findings(report(recording, bytes)));
        }
    }

    @Test
    void aWarningWhoseCostCannotBeMeasuredComesBeforeACostlyNotice() throws Exception {
        List<PlainEvent> events = new ArrayList<>(request("GET /a", 0, 0, 150, StallCause.THROTTLE, "/pod"));
        events.add(
                PlainEvent.of(WaitEvents.LISTEN_OVERFLOW.name(), null, 0, 1000).with(WaitEvents.COUNT, 50L));

        assertThat(report(events).headline()).startsWith("The main problem is Listen Backlog Overflow: ");
    }

    private static Report report(EventSource recording, Interval window) throws RecordingException {
        return new Report.Builder(recording, RecordingSummary.of(recording, window), Integer.MAX_VALUE)
                .build(Path.of("app.jfr"), null, Segment.BYTES, (model, explainer) -> {});
    }

    @Test
    void aWindowHasTheRequestsThatOverlapItHoweverShortItIs() throws Exception {
        EventSource recording = Models.withAgent(request("GET /a", 0, 1000, 3000, StallCause.THROTTLE, "/pod"));

        assertThat(report(recording, new Interval.Span(0, 1000 * PlainEvent.MS))
                        .endpoints()
                        .slowest())
                .isEmpty();
        assertThat(report(recording, new Interval.Span(1100 * PlainEvent.MS, 1200 * PlainEvent.MS))
                        .endpoints()
                        .slowest())
                .extracting(endpoint -> endpoint.count() + " " + endpoint.mainCause())
                .containsExactly("1 100% throttled by the quota of cgroup /pod");
    }

    @ParameterizedTest
    @MethodSource("recordings")
    void twoWindowsAddUpToTheWhole(Path file) throws Exception {
        try (RecordingReader recording = RecordingReader.open(file, share -> {})) {
            Analysis whole = report(recording, Interval.Span.ALWAYS).analysis();
            Analysis before = report(
                            recording,
                            new Interval.Span(
                                    Interval.Span.ALWAYS.start(),
                                    whole.coverage().middle()))
                    .analysis();
            Analysis after = report(
                            recording, new Interval.Span(whole.coverage().middle(), Interval.Span.ALWAYS.end()))
                    .analysis();

            for (Function<Analysis, List<StallTime>> times :
                    List.<Function<Analysis, List<StallTime>>>of(Analysis::stallTime, Analysis::waitTime)) {
                // Each total that is cut in two is rounded down to a nanosecond.
                assertThat(Stream.of(before, after)
                                .flatMap(half -> times.apply(half).stream())
                                .mapToLong(StallTime::nanos)
                                .sum())
                        .isCloseTo(
                                times.apply(whole).stream()
                                        .mapToLong(StallTime::nanos)
                                        .sum(),
                                Assertions.within(1000L));
            }
        }
    }
}
