package dev.bpfjfr.jfr.hotspot;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ThreadTableTest {
    private static final int TID = 42;

    private final Queue<ThreadExits.Exit> exits = new ArrayDeque<>();
    private long running;
    private long now = 100;
    private final ThreadTable table = new ThreadTable(tid -> tid == TID ? running : 0, exits::poll, () -> now);

    @Test
    void aReusedIdNamesTheThreadThatHadItThen() {
        running = 1;
        assertThat(idAt(TID, 90)).isEqualTo(1);
        exits.add(new ThreadExits.Exit(TID, 1, 150));
        running = 2;
        now = 200;

        assertThat(LongStream.of(140, 160, 150).map(time -> idAt(TID, time))).containsExactly(1L, 2L, 1L);
        assertThat(idAt(TID + (1 << 14), 150)).isZero();
    }

    @Test
    void aThreadThatIsNotYetInTheJvmIsAskedForAgain() {
        assertThat(idAt(TID, 90)).isZero();
        running = 5;
        now = 200;

        assertThat(idAt(TID, 110)).isEqualTo(5);
    }

    @Test
    void anEndedThreadIsNotBlamedForMuchLaterRecords() {
        exits.add(new ThreadExits.Exit(TID, 1, 150));
        now = 9_000_000_000L;

        assertThat(LongStream.of(8_000_000_000L, 160).map(time -> idAt(TID, time)))
                .containsExactly(0L, 1L);
    }

    @Test
    void forgottenOwnersAreUnknownRatherThanWrong() {
        LongStream.rangeClosed(1, 1000).forEach(id -> exits.add(new ThreadExits.Exit(TID, id, id * 10)));
        now = 20_000;

        assertThat(LongStream.rangeClosed(1, 1000))
                .allMatch(id -> List.of(0L, id).contains(idAt(TID, id * 10 - 1)));
        assertThat(idAt(TID, 9_895)).isEqualTo(990);
    }

    @Test
    void aRecordOfUnknownTimeGoesToTheThreadThatJustEnded() {
        exits.add(new ThreadExits.Exit(TID, 1, 150));
        running = 2;
        now = 200;

        assertThat(idAt(TID, 190)).isEqualTo(2);
        assertThat(table.jfrId(TID, 100, 190)).isEqualTo(1);
    }

    @Test
    void anEventThatSpansTwoJavaThreadsNamesNeither() {
        exits.add(new ThreadExits.Exit(TID, 1, 150));
        running = 2;
        now = 200;

        assertThat(table.jfrIdThroughout(TID, 100, 190)).isZero();
        assertThat(table.jfrIdThroughout(TID, 100, 150)).isEqualTo(1);
        assertThat(table.jfrIdThroughout(TID, 151, 190)).isEqualTo(2);

        exits.add(new ThreadExits.Exit(TID, 2, 195));
        running = 0;
        assertThat(table.jfrIdThroughout(TID, 100, 190)).isZero();
        assertThat(table.jfrIdThroughout(TID, 100, 199)).isZero();
    }

    @Test
    void anEventThatEndsJustAfterItsThreadIsStillThatThreads() {
        exits.add(new ThreadExits.Exit(TID, 1, 150));
        now = 200;

        assertThat(table.jfrIdThroughout(TID, 100, 160)).isEqualTo(1);
    }

    @Test
    void whenAllIdsAreReusedOnlyTheLatestThreadOfEachIsKept() {
        for (long round = 1; round <= 5; round++) {
            for (int tid = 1; tid <= 30_000; tid++) {
                exits.add(new ThreadExits.Exit(tid, round, round * 10));
            }
        }

        assertThat(table.jfrId(TID, 45, 45)).isEqualTo(5);
        assertThat(table.jfrId(TID, 35, 35)).isZero();
        assertThat(table.jfrId(TID, 5, 5)).isZero();
    }

    @Test
    void aThreadThatTakesSecondsToExitKeepsTheEventThatItBegan() {
        exits.add(new ThreadExits.Exit(TID, 1, 50));
        exits.add(new ThreadExits.Exit(TID, 2, 150));
        now = 9_000_000_000L;

        assertThat(table.jfrIdThroughout(TID, 100, 8_000_000_000L)).isEqualTo(2);
        assertThat(table.jfrIdThroughout(TID, 40, 8_000_000_000L)).isZero();
        assertThat(table.jfrIdThroughout(TID, 7_000_000_000L, 8_000_000_000L)).isZero();
    }

    @Test
    void withoutExitsAnAnswerIsNotKeptForLaterTimes() {
        ThreadTable blind = ThreadTable.withoutExits(tid -> running, () -> now);
        running = 1;
        assertThat(blind.jfrId(TID, 90, 90)).isEqualTo(1);
        running = 0;
        now = 200;

        assertThat(blind.jfrId(TID, 110, 110)).isZero();
    }

    private long idAt(int tid, long time) {
        return table.jfrId(tid, time, time);
    }
}
