package dev.bpfjfr.jfr.hotspot;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class BorrowedIdsTest {
    private static final int THREADS = 5000;

    /** A thread's address is its index here, and so is its OS id. Its own JFR id is one more. */
    private final long[] ids = LongStream.rangeClosed(1, THREADS).toArray();

    private final Set<Long> inVm = new HashSet<>();
    private long now;
    private final BorrowedIds borrowed = new BorrowedIds(
            new BorrowedIds.Threads() {
                @Override
                public long id(long thread) {
                    return ids[(int) thread];
                }

                @Override
                public boolean isInVm(long thread) {
                    return inVm.contains(thread);
                }

                @Override
                public long[] all() {
                    return LongStream.range(0, THREADS).toArray();
                }
            },
            () -> now);

    @Test
    void aBorrowerHasItsEarlierIdOrNone() {
        inVm.add(7L);
        ids[7] = 100;
        assertThat(borrowed.ownId(7, 7)).isZero();

        ids[7] = 8;
        assertThat(borrowed.ownId(7, 7)).isEqualTo(8);

        ids[7] = 100;
        assertThat(borrowed.ownId(7, 7)).isEqualTo(8);
        assertThat(borrowed.ownId(99, 99)).isEqualTo(100);
    }

    @Test
    void aThreadThatAttachesAgainAtTheSameAddressHasItsNewId() {
        assertThat(borrowed.ownId(7, 7)).isEqualTo(8);
        inVm.add(7L);
        ids[7] = 9000;

        assertThat(borrowed.ownId(7, 7)).isEqualTo(9000);
    }

    @Test
    void searchesAreLimitedInEachSecond() {
        LongStream.range(0, 100).forEach(inVm::add);

        assertThat(IntStream.range(0, 100).filter(tid -> borrowed.ownId(tid, tid) != 0))
                .hasSize(5);
        assertThat(borrowed.ownId(200, 200)).isEqualTo(201);
        now += 1_000_000_000;
        assertThat(borrowed.ownId(50, 50)).isEqualTo(51);
    }
}
