package dev.bpfjfr.analysis.rules;

import static dev.bpfjfr.analysis.model.Waits.thread;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.analysis.event.PlainEvent;
import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.model.Models;
import dev.bpfjfr.analysis.model.StallTime;
import dev.bpfjfr.analysis.model.Waits;
import dev.bpfjfr.analysis.text.English;
import dev.bpfjfr.protocol.catalog.CauseId;
import dev.bpfjfr.protocol.catalog.StallCause;
import dev.bpfjfr.protocol.catalog.StallCause.Fields;
import dev.bpfjfr.protocol.catalog.WaitKind;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The rules on totals of waits. The recordings last 10 s. */
class WaitRulesTest {
    private static final WaitKind FOR_THREAD = Waits.kind(CauseId.THREAD, null);
    private static final WaitKind FOR_PEER = Waits.kind(CauseId.SOCKET, "db:5432");

    private static String verdict(Rule rule, List<PlainEvent> events) {
        List<PlainEvent> all = new ArrayList<>(events);
        IntStream.range(0, 4).forEach(i -> all.add(Waits.total(thread(i), 0, 10_000, FOR_THREAD, 0, 0)));
        Verdict verdict = rule.verdict(Models.analysis(Models.withAgent(all)), Limit.Values.DEFAULT);
        return verdict.severity()
                + Stream.of(verdict.summary(), verdict.explanation(), verdict.solution())
                        .flatMap(List::stream)
                        .map(phrase -> " " + English.of(phrase))
                        .collect(Collectors.joining());
    }

    private static PlainEvent read(int thread, String peer, String detail, long start, long end) {
        return PlainEvent.of(StallCause.BLOCKED, thread(thread), start, end)
                .with(Fields.CAUSE, "socket")
                .with(Fields.TARGET, peer)
                .with(Fields.DETAIL, detail);
    }

    @Test
    void shortSyncsOfManyFilesNameTheirDirectoryAndHowMuchIsKnown() {
        assertThat(verdict(
                        new SlowDiskRule(),
                        List.of(
                                Waits.total(thread(0), 0, 10_000, Waits.kind(CauseId.FILE, "/logs/a/0.log"), 500, 500),
                                Waits.total(thread(0), 0, 10_000, Waits.kind(CauseId.FILE, "/logs/b/0.log"), 500, 500),
                                Waits.total(thread(0), 0, 10_000, WaitKind.other(CauseId.FILE, false), 3000, 3000))))
                .startsWith("WARNING ")
                .contains("4.0 s", "Of the 25.0% on named files, 100.0% was under /logs.");
    }

    @Test
    void aPeriodThatBeginsWithALongWaitForWorkCountsInFull() {
        Analysis analysis = Models.analysis(Models.withAgent(
                PlainEvent.of("jdk.JVMInformation", null, 0, 0),
                Waits.total(thread(0), -60_000, 1000, FOR_THREAD, 1, 60_400),
                Waits.total(thread(0), -60_000, 1000, FOR_PEER, 2, 600)));

        assertThat(analysis.waitTime()).extracting(StallTime::nanos).containsExactly(600 * PlainEvent.MS);
    }

    @Test
    void aBusyPeerDoesNotHideASlowOne() {
        List<PlainEvent> events =
                new ArrayList<>(List.of(Waits.total(thread(1), 0, 10_000, FOR_PEER, 900_000, 90_000)));
        IntStream.range(0, 20).forEach(i -> events.add(read(0, "mail:25", null, 100L * i, 100L * i + 90)));
        IntStream.range(0, 20).forEach(i -> events.add(read(1, "db:5432", null, 200L * i, 200L * i + 190)));

        assertThat(verdict(new SlowPeerRule(), events))
                .startsWith("WARNING ")
                .contains("100.0% of that was for mail:25");
    }

    @ParameterizedTest
    @CsvSource({"3, 3300, OK", "3, 900, WARNING", "1, 9900, WARNING"})
    void aWaitForMoreDataIsJudgedUnlessTheThreadKeepsAtIt(int count, long millis, String severity) {
        List<PlainEvent> reads = IntStream.range(0, count)
                .mapToObj(i -> read(0, "bus:4222", "more-data", i * (millis + 10), i * (millis + 10) + millis))
                .toList();

        assertThat(verdict(new SlowPeerRule(), reads)).startsWith(severity);
    }

    @ParameterizedTest
    @ValueSource(ints = {160, 500, 2500})
    void aSlowerRequestGetsNoMilderVerdict(int millis) {
        assertThat(verdict(
                        new SlowPeerRule(),
                        List.of(
                                PlainEvent.of("app.Request", thread(0), 0, millis),
                                read(0, "db:5432", null, 0, millis))))
                .startsWith("WARNING");
    }

    @ParameterizedTest
    @CsvSource({"15, 14, WARNING, OK", "200, 1, OK, WARNING", "3, 2, OK, OK"})
    void aRequestsWaitsForAPeerAreSlowOrMany(int count, int millis, String slowPeer, String roundTrips) {
        List<PlainEvent> events = new ArrayList<>(List.of(PlainEvent.of("app.Request", thread(0), 0, 300)));
        for (long i = 0; i < count; i++) {
            events.add(Waits.listed(thread(0), i * millis, (i + 1) * millis, FOR_PEER, null));
        }

        assertThat(verdict(new SlowPeerRule(), events)).startsWith(slowPeer);
        assertThat(verdict(new RoundTripsRule(), events)).startsWith(roundTrips);
    }

    /** Two threads take turns to park at one place. Meanwhile the waker waits for a peer. */
    @ParameterizedTest
    @CsvSource({
        "each other, one, WARNING .* db:5432.* Enlarge the pool.*",
        "a producer, one, OK .*",
        "each other, new, OK .*"
    })
    void aPoolIsOneObjectWhoseUsersWakeEachOther(String waker, String object, String expected) {
        List<PlainEvent> events = new ArrayList<>();
        for (int i = 0; i < 20; i++) {
            long start = 200L * i;
            RecordedThread other = thread(waker.equals("a producer") ? 2 : 1 - i % 2);
            events.add(PlainEvent.of("jdk.ThreadPark", thread(i % 2), start, start + 199)
                    .with("parkedClass", "Condition")
                    .with("address", object.equals("one") ? 64L : 64L + i)
                    .with("stackTrace", "acme.Pool.take:9"));
            events.add(Waits.listed(thread(i % 2), start, start + 199, FOR_THREAD, other));
            events.add(Waits.listed(other, start, start + 199, FOR_PEER, null));
        }

        assertThat(verdict(new ContendedLockRule(), events)).matches(expected);
    }

    @Test
    void aRequestsWaitThatLeadsNowhereIsReported() {
        assertThat(verdict(
                        new OtherWaitsRule(),
                        List.of(
                                PlainEvent.of("app.Request", thread(0), 0, 300),
                                PlainEvent.of("jdk.ThreadPark", thread(0), 0, 300)
                                        .with("parkedClass", "FutureTask")
                                        .with("stackTrace", "acme.Api.join:7"))))
                .matches("WARNING .* parked on FutureTask, in acme.Api.join:7.*");
    }
}
