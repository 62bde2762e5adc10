package dev.bpfjfr.analysis.model;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.protocol.catalog.WaitKind;
import dev.bpfjfr.protocol.catalog.WaitTotal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** All threads' totals of waits over a recording, by kind. */
public final class WaitSums {
    /** Beyond twice as many, all but these many lose their target. */
    private static final int MOST_KINDS = 10_000;

    private final Map<WaitKind, WaitTotal> byKind = new HashMap<>();

    public void add(RecordingModel model) {
        for (WaitTotals.Period period : model.waitTotals().owned()) {
            period.totals().forEach(total -> byKind.merge(total.kind(), total, WaitTotal::plus));
        }
        if (byKind.size() > 2 * MOST_KINDS) {
            for (WaitTotal total : WaitTotal.ranked(new ArrayList<>(byKind.values())).stream()
                    .skip(MOST_KINDS)
                    .filter(each -> each.kind().target() != null)
                    .toList()) {
                WaitTotal removed = requireNonNull(byKind.remove(total.kind()));
                WaitKind other =
                        WaitKind.other(total.kind().cause(), total.kind().idle());
                byKind.merge(
                        other,
                        new WaitTotal(other, removed.count(), removed.nanos(), removed.estimated()),
                        WaitTotal::plus);
            }
        }
    }

    /** One for each kind. Waits for work are left out. */
    public List<StallTime> all(long end) {
        return byKind.values().stream()
                .filter(total -> !total.kind().idle() && Activity.of(total) != Activity.Unrecorded.UNSAMPLED)
                .sorted(Comparator.comparing(total -> total.kind().toString()))
                .<StallTime>map(total -> new SummedStalls(
                        total.count(),
                        total.nanos(),
                        end,
                        Stall.Details.ofTotal(Activity.Stalled.of(total.kind()), total.nanos(), total.estimated())))
                .toList();
    }
}
