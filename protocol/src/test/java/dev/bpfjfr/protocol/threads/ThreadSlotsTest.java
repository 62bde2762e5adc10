package dev.bpfjfr.protocol.threads;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.protocol.threads.SlotLayout.Member;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ThreadSlotsTest {
    private static final int TID = 77;

    private final Slots slots = new Slots()
            .set(0, Member.TID, 2)
            .set(2, Member.TID, TID)
            .set(2, Phase.RUNNING)
            .set(2, Member.TRACKED_SINCE_NS, 100)
            .set(2, Member.PHASE_START_NS, 900)
            .set(2, Member.RUN_QUEUE_NS, 10)
            .set(2, Member.SLEEP_NS, 50)
            .set(2, Member.IDLE_NS, 30);
    private final ThreadTotals totals = new ThreadTotals();

    private ThreadSlots at(LongSupplier clock) {
        return new ThreadSlots(slots.bytes, Slots.LAYOUT, clock);
    }

    @ParameterizedTest
    @CsvSource({"RUNNING, 10, 50, 30", "QUEUED, 110, 50, 30", "ASLEEP, 10, 150, 30", "IDLE, 10, 150, 130"})
    void thePhaseUnderWayCountsUpToNow(Phase phase, long queued, long asleep, long idle) {
        slots.set(2, phase);

        assertThat(at(() -> 1000).find(TID).read(totals)).isTrue();

        assertThat(totals.phase).isEqualTo(phase);
        assertThat(List.of(totals.trackedSince, totals.time, totals.runQueueNanos, totals.sleepNanos, totals.idleNanos))
                .containsExactly(100L, 1000L, queued, asleep, idle);
    }

    @Test
    void aSlotThatChangesDuringAReadingIsReadAgain() {
        // The clock is read in the middle of a reading.
        ThreadSlots changing = at(() -> {
            slots.set(2, Member.VERSION, 2).set(2, Phase.QUEUED).set(2, Member.PHASE_START_NS, 990);
            return 1000;
        });

        changing.find(TID).read(totals);

        assertThat(totals.phase).isEqualTo(Phase.QUEUED);
        assertThat(totals.runQueueNanos).isEqualTo(20);
    }

    @Test
    void aSlotThatStaysLockedIsUnknown() {
        slots.set(2, Member.VERSION, 1);

        assertThat(at(() -> 1000).find(TID).read(totals)).isTrue();
        assertThat(totals.phase).isEqualTo(Phase.UNKNOWN);
    }

    @Test
    void aReaderNeverFollowsTheNextThreadInItsSlot() {
        ThreadStates.Reader reader = at(() -> 1000).find(TID);
        slots.set(2, Member.TID, TID + 1);

        assertThat(reader.read(totals)).isFalse();
    }

    @Test
    void onlySlotsInUseAreThreads() {
        slots.set(
                        2,
                        Member.NAME,
                        ByteBuffer.wrap("worker-1".getBytes(UTF_8))
                                .order(LITTLE_ENDIAN)
                                .getLong())
                .set(3, Member.TID, 78);
        List<String> seen = new ArrayList<>();

        at(() -> 1000).forEach(thread -> seen.add(thread.tid() + " " + thread.name()));

        assertThat(seen).containsExactly("77 worker-1");
        assertThat(at(() -> 1000).find(78)).isNull();
        assertThat(at(() -> 1000).find(2)).as("the count in slot 0").isNull();
    }
}
