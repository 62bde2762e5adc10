package dev.bpfjfr.analysis.explain;

import static dev.bpfjfr.analysis.event.PlainEvent.MS;
import static dev.bpfjfr.analysis.model.Waits.thread;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.bpfjfr.analysis.event.PlainEvent;
import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.model.Models;
import dev.bpfjfr.analysis.model.Waits;
import dev.bpfjfr.protocol.catalog.CauseId;
import dev.bpfjfr.protocol.catalog.StallCause;
import dev.bpfjfr.protocol.catalog.StallCause.Fields;
import dev.bpfjfr.protocol.catalog.WaitKind;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FollowerTest {
    private static final WaitKind FOR_THREAD = Waits.kind(CauseId.THREAD, null);
    private static final WaitKind FOR_PEER = Waits.kind(CauseId.SOCKET, "db:5432");
    private static final PlainEvent REQUEST = PlainEvent.of("app.Request", thread(0), 1000, 1100);

    /** Each of the first ten threads has totals, which show no further wait. */
    private static List<Part> explain(List<PlainEvent> events) {
        List<PlainEvent> all = new ArrayList<>(events);
        IntStream.range(0, 10).forEach(i -> all.add(Waits.total(thread(i), 0, 2000, FOR_THREAD, 0, 0)));
        return new Explainer(Models.model(Models.withAgent(all)))
                .explain(Occurrence.of(REQUEST))
                .parts();
    }

    private static PlainEvent pause(long start, long end) {
        return PlainEvent.of("jdk.GCPhasePause", RecordedThread.ofVm("vm", "VM Thread"), start, end);
    }

    private static String tree(List<Part> parts) {
        return parts.stream()
                .map(part -> part.cause() + " " + part.nanos() / MS
                        + (part.parts().isEmpty() ? "" : " [" + tree(part.parts()) + "]"))
                .collect(Collectors.joining(", "));
    }

    @Test
    void aWaitIsFollowedFiveDeep() {
        List<PlainEvent> chain = IntStream.range(0, 9)
                .mapToObj(i -> PlainEvent.of("jdk.JavaMonitorWait", thread(i), 1000, 1100)
                        .with("notifier", thread(i + 1)))
                .toList();

        assertThat(tree(explain(chain))).isEqualTo("thread 100 [".repeat(5) + "thread 100" + "]".repeat(5));
    }

    @Test
    void aCallGivesUpThePartOfAPauseInWhichItsAnswerWasThere() {
        assertThat(tree(explain(List.of(
                        PlainEvent.of("jdk.SocketRead", thread(0), 1000, 1100),
                        pause(1010, 1090),
                        Waits.listed(thread(0), 1000, 1030, FOR_PEER, null),
                        Waits.listed(thread(0), 1030, 1095, FOR_THREAD, null)))))
                .isEqualTo("pause 60, socket 40");
    }

    @Test
    void aSleepGivesUpThePartOfAPauseThatCameAfterItsTime() {
        assertThat(tree(explain(List.of(
                        PlainEvent.of("jdk.ThreadSleep", thread(0), 1000, 1100),
                        pause(1010, 1100),
                        Waits.listed(thread(0), 1000, 1030, Waits.kind(CauseId.SLEEP, null), null),
                        Waits.listed(thread(0), 1030, 1100, FOR_THREAD, null)))))
                .isEqualTo("pause 70, sleep 30");
    }

    @Test
    void anInterruptedSleepKeepsAPause() {
        assertThat(tree(explain(List.of(
                        PlainEvent.of("jdk.ThreadSleep", thread(0), 1000, 1100),
                        pause(1010, 1050),
                        Waits.listed(thread(0), 1000, 1100, FOR_THREAD, thread(1))))))
                .isEqualTo("sleep 100");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {"1010; 1099; pause 89, socket 11", "1010; 1070; socket 100", "1085; 1090; socket 100"})
    void aVirtualThreadsSocketWaitGivesUpOnlyAPauseThatItEndedWith(long start, long end, String parts) {
        RecordedThread virtual = RecordedThread.ofJava(31, "", true);
        Explainer explainer = new Explainer(
                Models.model(Models.withAgent(pause(start, end), Waits.unmounted(virtual, 1000, 1100, FOR_PEER))));

        assertThat(tree(explainer
                        .explain(Occurrence.of(PlainEvent.of("app.Request", virtual, 1000, 1100)))
                        .parts()))
                .isEqualTo(parts);
    }

    @Test
    void threadsThatWakeEachOtherAreFollowedOnce() {
        assertThat(tree(explain(List.of(
                        Waits.listed(thread(0), 1000, 1100, FOR_THREAD, thread(1)),
                        Waits.listed(thread(1), 1000, 1040, FOR_THREAD, thread(0))))))
                .isEqualTo("thread 100 [cpu 60, thread 40]");
    }

    /** The last holder never waited, and only a third thread's wait shows who had the lock before. */
    @Test
    void aHolderThatWentAheadOfTheQueueIsNotChargedWithAllOfTheWait() {
        assertThat(tree(explain(List.of(
                        Waits.monitor(thread(0), 1000, 1100, thread(1)),
                        Waits.monitor(thread(2), 1010, 1080, thread(3)),
                        Waits.listed(thread(3), 900, 1080, FOR_PEER, null)))))
                .isEqualTo("lock 100 [socket 80, cpu 20]");
    }

    @Test
    void aHoldersStarterHeldNoLock() {
        Part lock = explain(List.of(
                        Waits.monitor(thread(0), 1000, 1100, thread(1)),
                        Waits.listed(thread(2), 900, 1090, FOR_PEER, null),
                        PlainEvent.of("jdk.ThreadStart", thread(1), 1090, 1090)
                                .with("thread", thread(1))
                                .with("parentThread", thread(2))))
                .get(0);

        assertThat(lock.awaited().thread()).isEqualTo(thread(1));
        assertThat(tree(lock.parts())).doesNotContain("socket");
    }

    @Test
    void aHoldersWaitForWorkIsNoCause() {
        assertThat(tree(explain(List.of(
                        REQUEST,
                        Waits.monitor(thread(0), 1000, 1100, thread(1)),
                        Waits.listed(thread(1), 900, 1070, FOR_THREAD, thread(2)),
                        PlainEvent.of("app.Request", thread(1), 1071, 1100)))))
                .isEqualTo("lock 100 [cpu 30]");
    }

    @Test
    void aWaitThatSpansTwoTurnsOfOneHolderCountsOnce() {
        Part lock = explain(List.of(
                        Waits.monitor(thread(0), 1000, 1100, thread(1)),
                        Waits.monitor(thread(2), 1010, 1050, thread(1)),
                        Waits.listed(thread(1), 1000, 1100, FOR_PEER, null)))
                .get(0);

        assertThat(lock.parts()).extracting(Part::nanos, Part::count).containsExactly(tuple(100 * MS, 1L));
    }

    /** The thread's requests take 200 ms of the period, and it waited for work in the rest. */
    @Test
    void shortWaitsAreSharedAmongRequestsAndMarkedAsEstimates() {
        List<Part> parts = explain(List.of(
                REQUEST,
                PlainEvent.of("app.Request", thread(0), 1500, 1600),
                Waits.total(thread(0), 0, 2000, FOR_PEER, 400, 160),
                Waits.total(thread(0), 0, 2000, FOR_THREAD, 3, 1800)));

        assertThat(tree(parts)).isEqualTo("socket 80, cpu 20");
        assertThat(parts.get(0).count()).isEqualTo(200);
        assertThat(parts).allMatch(Part::isEstimate);
    }

    @Test
    void aStallLendsItsFileOnlyToItsOwnWait() {
        WaitKind other = WaitKind.other(CauseId.FILE, false);

        assertThat(explain(List.of(
                        Waits.listed(thread(0), 1000, 1080, other, null),
                        Waits.listed(thread(0), 1080, 1100, other, null),
                        PlainEvent.of(StallCause.BLOCKED, thread(0), 1000, 1080)
                                .with(Fields.CAUSE, "file")
                                .with(Fields.TARGET, "/wal"))))
                .extracting(part -> part.activity().subject() + " " + part.nanos() / MS)
                .containsExactly("/wal 80", "other 20");
    }

    @Provide
    Arbitrary<List<PlainEvent>> waitsOfFourThreads() {
        Arbitrary<Integer> threads = Arbitraries.integers().between(0, 3);
        return Combinators.combine(
                        Arbitraries.integers().between(0, 5),
                        threads,
                        threads,
                        Arbitraries.integers().between(980, 1110),
                        Arbitraries.integers().between(1, 80))
                .as((kind, own, other, start, length) -> switch (kind) {
                    case 0 -> Waits.monitor(thread(own), start, start + length, thread(other));
                    case 1 -> Waits.listed(thread(own), start, start + length, FOR_THREAD, thread(other));
                    case 2 -> Waits.listed(thread(own), start, start + length, FOR_PEER, null);
                    case 3 -> Waits.total(thread(own), 0, 2000, FOR_PEER, other, 20L * length);
                    case 4 -> PlainEvent.of("app.Request", thread(own), start, start + length);
                    default -> PlainEvent.of("jdk.SocketRead", thread(own), start, start + length);
                })
                .list()
                .ofMaxSize(25);
    }

    @Property
    void noTimeIsCountedTwice(@ForAll("waitsOfFourThreads") List<PlainEvent> events) {
        List<Part> parts = explain(events);

        assertThat(parts.stream().mapToLong(Part::nanos).sum()).isEqualTo(100 * MS);
        parts.forEach(FollowerTest::assertHoldsItsParts);
    }

    private static void assertHoldsItsParts(Part part) {
        assertThat(part.parts().stream().mapToLong(Part::nanos).sum()).isBetween(0L, part.nanos());
        part.parts().forEach(FollowerTest::assertHoldsItsParts);
    }
}
