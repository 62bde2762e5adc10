package dev.bpfjfr.collector.stalls;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.linux.BpfException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.Size;

class StallSelectionTest {
    private static final int EVENT_BYTES = 100;

    /** A record here is only its stall's length. */
    private static final class Lengths implements StallSelection.Outcome {
        final List<Long> written = new ArrayList<>();
        final List<Long> omitted = new ArrayList<>();

        @Override
        public int write(ByteBuffer record, Stall decoded) {
            written.add(record.getLong(0));
            return EVENT_BYTES;
        }

        @Override
        public void omit(ByteBuffer record, int base, Stall decoded) {
            omitted.add(record.getLong(base));
        }
    }

    @Property
    void eachPeriodsLongestAreWrittenAndAllOthersOmitted(
            @ForAll @Size(max = 3) List<@Size(max = 30) List<@LongRange(min = 1, max = 40) Long>> periods,
            @ForAll @IntRange(min = 1, max = 10) int firstRate,
            @ForAll @IntRange(min = 1, max = 10) int laterRate,
            @ForAll @IntRange(min = 1, max = 12) int fitting)
            throws BpfException {
        Lengths lengths = new Lengths();
        StallSelection selection =
                new StallSelection(Long.BYTES, firstRate, (written, bytes) -> bytes < fitting * EVENT_BYTES, lengths);
        ByteBuffer ring = ByteBuffer.allocate(2 * Long.BYTES).order(LITTLE_ENDIAN);
        int rate = firstRate;
        for (List<Long> period : periods) {
            lengths.written.clear();
            lengths.omitted.clear();
            for (long length : period) {
                selection.offer(ring.putLong(Long.BYTES, length), Long.BYTES, length, null);
            }
            selection.endPeriod(laterRate);

            List<Long> longestFirst =
                    period.stream().sorted(Comparator.reverseOrder()).toList();
            int kept = Math.min(period.size(), Math.min(rate, fitting));
            assertThat(lengths.written).isEqualTo(longestFirst.subList(0, kept));
            assertThat(lengths.omitted).containsExactlyInAnyOrderElementsOf(longestFirst.subList(kept, period.size()));
            rate = laterRate;
        }
    }
}
