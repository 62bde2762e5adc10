package dev.bpfjfr.analysis.explain;

import static dev.bpfjfr.analysis.event.PlainEvent.MS;
import static dev.bpfjfr.analysis.model.Models.OTHER;
import static dev.bpfjfr.analysis.model.Models.WORKER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.analysis.event.PlainEvent;
import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.model.Models;
import dev.bpfjfr.analysis.model.RecordingModel;
import dev.bpfjfr.analysis.report.Term;
import dev.bpfjfr.protocol.catalog.CauseId;
import dev.bpfjfr.protocol.catalog.StallCause.Fields;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** Breaks a request down among random events, and compares that with deciding each millisecond by itself. */
class BreakdownPropertyTest {
    private static final int FROM = 20;
    private static final int TO = 80;
    private static final RecordedThread VM_THREAD = RecordedThread.ofVm("vm", "VM Thread");

    /** In the order in which they get an instant that several cover. */
    enum Kind {
        STALL("kernel.RunQueueWait"),
        MONITOR("jdk.JavaMonitorEnter"),
        SOCKET("jdk.SocketRead"),
        PAUSE("jdk.GCPhasePause"),
        IDLE("kernel.Blocked");

        final String type;

        Kind(String type) {
            this.type = type;
        }
    }

    record Planted(Kind kind, RecordedThread thread, int start, int end) {
        PlainEvent event() {
            return PlainEvent.of(kind.type, kind == Kind.PAUSE ? VM_THREAD : thread, start, end)
                    .with(Fields.IDLE, kind == Kind.IDLE);
        }

        boolean holdsUpWorkerAt(int millisecond) {
            return (kind == Kind.PAUSE || thread.equals(WORKER)) && start <= millisecond && millisecond < end;
        }
    }

    private static Arbitrary<List<Planted>> planted(Arbitrary<Kind> kinds, RecordedThread... threads) {
        return Combinators.combine(
                        kinds,
                        Arbitraries.of(threads),
                        Arbitraries.integers().between(0, 100),
                        Arbitraries.integers().between(0, 40))
                .as((kind, thread, start, length) -> new Planted(kind, thread, start, start + length))
                .list()
                .ofMaxSize(12);
    }

    @Provide
    Arbitrary<List<Planted>> onTwoThreads() {
        return planted(Arbitraries.of(Kind.class), WORKER, OTHER);
    }

    @Provide
    Arbitrary<List<Planted>> stallsOfAnyThread() {
        return planted(
                Arbitraries.just(Kind.STALL),
                VM_THREAD,
                RecordedThread.ofVm("gc0", "GC Thread#0"),
                RecordedThread.ofVm("gc1", "GC Thread#1"),
                OTHER);
    }

    private static Breakdown explain(String type, RecordedThread thread, List<Planted> planted) {
        RecordingModel model = Models.model(
                Models.withAgent(planted.stream().map(Planted::event).toList()));
        return new Explainer(model).explain(Occurrence.of(PlainEvent.of(type, thread, FROM, TO)));
    }

    private static long sum(List<Part> parts) {
        return parts.stream().mapToLong(Part::nanos).sum();
    }

    @Property
    void eachInstantGoesToOnePart(@ForAll("onTwoThreads") List<Planted> planted) {
        Map<String, Long> expected = new HashMap<>();
        IntStream.range(FROM, TO)
                .mapToObj(at -> planted.stream()
                        .filter(each -> each.holdsUpWorkerAt(at))
                        .map(Planted::kind)
                        .min(Comparator.naturalOrder()))
                .forEach(first -> expected.merge(first.map(kind -> kind.type).orElse(null), MS, Long::sum));

        List<Part> parts = explain("app.Request", WORKER, planted).parts();

        Map<String, Long> found = new HashMap<>();
        parts.forEach(part -> found.put(part.activity().source(), part.nanos()));
        assertThat(found).isEqualTo(expected).hasSameSizeAs(parts);
        assertThat(parts.stream()
                        .filter(part -> part.activity().source() != null)
                        .map(Part::nanos))
                .isSortedAccordingTo(Comparator.reverseOrder());
    }

    @Property
    void theOrderOfEventsDoesNotMatter(@ForAll("onTwoThreads") List<Planted> planted, @ForAll Random random) {
        List<Planted> shuffled = new ArrayList<>(planted);
        Collections.shuffle(shuffled, random);

        assertThat(explain("app.Request", WORKER, shuffled)).isEqualTo(explain("app.Request", WORKER, planted));
    }

    @Property
    void aPauseCountsTheStallsOfItsThreadsOnce(@ForAll("stallsOfAnyThread") List<Planted> planted) {
        long stalled = MS
                * IntStream.range(FROM, TO)
                        .filter(at -> planted.stream()
                                .anyMatch(each -> !each.thread.equals(OTHER) && each.start <= at && at < each.end))
                        .count();

        Breakdown pause = explain(Kind.PAUSE.type, VM_THREAD, planted);

        List<Part> awaited = pause.parts().stream()
                .filter(part -> part.cause().equals(CauseId.THREAD))
                .toList();
        assertThat(sum(pause.parts())).isEqualTo((TO - FROM) * MS);
        assertThat(sum(awaited)).isEqualTo(stalled);
        assertThat(awaited).allSatisfy(thread -> assertThat(sum(thread.parts())).isEqualTo(thread.nanos()));
        assertThat(Term.of(pause.parts(), null, null).stream()
                        .mapToLong(Term::nanos)
                        .sum())
                .isEqualTo((TO - FROM) * MS);
    }
}
