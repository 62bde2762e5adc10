package dev.bpfjfr.collector.stalls;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.protocol.catalog.StallCause;
import dev.bpfjfr.protocol.catalog.StallCause.Fields;
import dev.bpfjfr.protocol.layout.Field;
import dev.bpfjfr.protocol.layout.OsThread;
import java.nio.LongBuffer;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.lifecycle.BeforeTry;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class EmittedRangesTest {
    private static final int TID = 7;
    private static final long START = 1000;

    private EmittedRanges emitted;

    @BeforeEach
    @BeforeTry
    void trackTheThread() {
        emitted = new EmittedRanges();
        emitted.track(TID);
    }

    /** As the kernel reports a stall: from its start, with its totals so far. */
    private static Stall stall(long start, long end, long sleeps, long asleep) {
        Map<Field, Object> payload =
                Map.of(Fields.SLEEP_COUNT, sleeps, Fields.SLEEP_TIME, asleep, Fields.TARGET, "/db");
        return new Stall(
                StallCause.BLOCKED,
                new OsThread(TID, 1, "worker"),
                start,
                end,
                0,
                false,
                0,
                start,
                end,
                LongBuffer.allocate(0),
                payload);
    }

    /** The reports of one stall, from the iterator at chunks' ends and from the ring, can come in any order. */
    @Property
    void thePiecesOfAStallCoverItOnce(
            @ForAll @Size(min = 1, max = 8) List<@LongRange(min = 1, max = 30) Long> lengths) {
        List<Stall> pieces = lengths.stream()
                .map(length -> emitted.remainder(stall(START, START + 2 * length, 1, length)))
                .filter(Objects::nonNull)
                .toList();

        long covered = START;
        for (Stall piece : pieces) {
            assertThat(piece.start()).isEqualTo(covered).isLessThan(piece.end());
            assertThat(piece.earlierNanos()).isEqualTo(covered - START);
            assertThat(piece.payload()).containsEntry(Fields.TARGET, "/db").containsEntry(Fields.SLEEP_COUNT, 1L);
            covered = piece.end();
        }
        long longest = Collections.max(lengths);
        assertThat(covered).isEqualTo(START + 2 * longest);
        assertThat(pieces.stream()
                        .mapToLong(piece -> (Long) piece.payload().get(Fields.SLEEP_TIME))
                        .sum())
                .isEqualTo(longest);
    }

    @Property
    void noInstantIsInTwoEventsAndNoPartExceedsItsEvent(
            @ForAll @Size(max = 10) List<@Size(3) List<@LongRange(min = 1, max = 20) Long>> reports) {
        long covered = 0;
        for (List<Long> report : reports) {
            Stall piece = emitted.remainder(stall(report.get(0), report.get(0) + report.get(1), 1, report.get(2)));
            if (piece != null) {
                assertThat(piece.start()).isGreaterThanOrEqualTo(covered);
                assertThat((Long) piece.payload().get(Fields.SLEEP_TIME)).isBetween(0L, piece.end() - piece.start());
                covered = piece.end();
            }
        }
        assertThat(covered)
                .isEqualTo(reports.stream()
                        .mapToLong(report -> report.get(0) + report.get(1))
                        .max()
                        .orElse(0));
    }

    @Test
    void theNextStallKeepsItsOwnTotals() {
        emitted.remainder(stall(10, 50, 3, 30));

        assertThat(emitted.remainder(stall(60, 100, 4, 35))).isEqualTo(stall(60, 100, 4, 35));
    }

    @Test
    void aStallWhoseThreadEndsBeforeTheIteratorsReportIsReadIsWrittenOnce() {
        assertThat(emitted.remainder(stall(10, 50, 1, 40))).isNotNull();
        emitted.threadEnded(TID);

        assertThat(emitted.mayRepeat(TID, 10)).isTrue();
        assertThat(emitted.remainder(stall(10, 45, 1, 35))).isNull();
    }

    @Test
    void afterTheChunksEndOnlyAStallThatBeganBeforeItMayRepeat() {
        emitted.remainder(stall(10, 50, 1, 40));
        emitted.settle();

        assertThat(emitted.mayRepeat(TID, 10)).isTrue();
        assertThat(emitted.mayRepeat(TID, 50)).isFalse();
        assertThat(emitted.mayRepeat(TID + 1, 10)).isFalse();
    }

    @Test
    void aThreadThatGetsTheSameIdStartsAfresh() {
        emitted.remainder(stall(10, 50, 1, 40));
        emitted.threadEnded(TID);
        emitted.settle();

        assertThat(emitted.remainder(stall(40, 60, 1, 20))).isEqualTo(stall(40, 60, 1, 20));
    }
}
