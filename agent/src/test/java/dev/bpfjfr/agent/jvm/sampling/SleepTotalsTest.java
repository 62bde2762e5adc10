package dev.bpfjfr.agent.jvm.sampling;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.protocol.catalog.CauseId;
import dev.bpfjfr.protocol.catalog.WaitKind;
import dev.bpfjfr.protocol.catalog.WaitTotal;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class SleepTotalsTest {
    private static final long MS = 1_000_000;
    private static final WaitKind LOCK = new WaitKind(CauseId.THREAD, null, "futex", null, true, false);
    private static final WaitKind SYNC = new WaitKind(CauseId.FILE, "/journal", "fsync", null, false, false);

    private final List<WaitTotal> settled = new ArrayList<>();
    private final SleepTotals totals = new SleepTotals(total -> total.addTo(settled));

    private void sample(long sleptMillis, WaitKind found) {
        totals.add(5 * MS, sleptMillis * MS);
        if (found != null) {
            totals.settle(found, 1);
        }
    }

    @Test
    void sleepsThatSamplesMissGoToTheNextThatIsFound() {
        sample(2, null);
        sample(2, null);
        sample(2, SYNC);

        assertThat(settled).containsExactly(new WaitTotal(SYNC, 1, 6 * MS, true));
    }

    @Test
    void laterSleepsAreMoreOfTheSameOnlyIfThatRecurs() {
        sample(5, LOCK);
        sample(5, LOCK);
        sample(3, null);
        sample(3, null);
        assertThat(totals.unsettled().kind()).isEqualTo(WaitKind.UNSAMPLED);

        sample(1, SYNC);
        sample(1, SYNC);
        sample(3, null);
        assertThat(totals.unsettled()).isEqualTo(new WaitTotal(SYNC, 0, 3 * MS, true));
    }
}
