package dev.bpfjfr.analysis.model;

import static dev.bpfjfr.analysis.event.PlainEvent.MS;
import static dev.bpfjfr.analysis.model.Models.OTHER;
import static dev.bpfjfr.analysis.model.Models.WORKER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.analysis.event.PlainEvent;
import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.protocol.catalog.StallCause;
import dev.bpfjfr.protocol.catalog.StallCause.Fields;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class StallsTest {
    /** A stall from the first instant to the last, which chunks' ends cut at those between. */
    private static List<PlainEvent> pieces(RecordedThread thread, List<Long> instants) {
        return IntStream.range(1, instants.size())
                .mapToObj(i -> PlainEvent.of(StallCause.BLOCKED, thread, instants.get(i - 1), instants.get(i))
                        .with(Fields.EARLIER_TIME, (instants.get(i - 1) - instants.get(0)) * MS)
                        .with(Fields.IN_PROGRESS, i < instants.size() - 1))
                .toList();
    }

    private static List<String> stalls(List<PlainEvent> events) {
        return Models.model(Models.withAgent(events))
                .stalls()
                .map(stall -> stall.thread() + " " + stall.start() / MS + "-" + stall.end() / MS
                        + (stall.unfinished() ? "..." : ""))
                .toList();
    }

    @Property
    void piecesAreJoinedInWhateverOrderTheyCome(
            @ForAll @Size(min = 2, max = 6) Set<@LongRange(max = 50) Long> first,
            @ForAll @Size(min = 2, max = 6) Set<@LongRange(max = 50) Long> second,
            @ForAll Random random) {
        List<PlainEvent> events =
                new ArrayList<>(pieces(WORKER, first.stream().sorted().toList()));
        events.addAll(pieces(OTHER, second.stream().sorted().toList()));
        Collections.shuffle(events, random);

        assertThat(stalls(events))
                .containsExactlyInAnyOrder(
                        "worker " + Collections.min(first) + "-" + Collections.max(first),
                        "other " + Collections.min(second) + "-" + Collections.max(second));
    }

    @Test
    void aMissingPieceIsNotMadeUp() {
        List<PlainEvent> three = pieces(WORKER, List.of(0L, 100L, 200L, 300L));

        assertThat(stalls(List.of(three.get(0), three.get(2)))).containsExactly("worker 0-100...", "worker 200-300");
    }

    @Test
    void aNewStallIsNotTheRestOfAnUnfinishedOne() {
        assertThat(stalls(List.of(
                        pieces(WORKER, List.of(0L, 100L, 101L)).get(0),
                        PlainEvent.of(StallCause.BLOCKED, WORKER, 102, 200))))
                .containsExactly("worker 0-100...", "worker 102-200");
    }

    @Test
    void theAgentsOwnStallsAreLeftOut() {
        assertThat(stalls(pieces(RecordedThread.ofJava(9, "bpfjfr-poller", false), List.of(0L, 100L))))
                .isEmpty();
    }
}
