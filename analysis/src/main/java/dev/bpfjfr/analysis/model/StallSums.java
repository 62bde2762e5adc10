package dev.bpfjfr.analysis.model;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.protocol.catalog.WaitKind;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Any number of stalls in little memory: of each kind the longest, and the sum of the rest. */
public final class StallSums {
    /** Beyond twice as many, all but these many lose their subject. */
    private static final int MOST_KINDS = 2000;

    private record Kind(Activity.Stalled activity, @Nullable String kernelStack, boolean omitted) {}

    private static final class Sum {
        long count;
        long nanos;
        double culpritNanos;
        double cpuIdleNanos;
        long end = Long.MIN_VALUE;

        @Nullable
        Stall longest;

        void add(Sum other) {
            count += other.count;
            nanos += other.nanos;
            culpritNanos += other.culpritNanos;
            cpuIdleNanos += other.cpuIdleNanos;
            end = Math.max(end, other.end);
            offer(other.longest);
        }

        void offer(@Nullable Stall stall) {
            if (stall != null && (longest == null || stall.fullNanos() > longest.fullNanos())) {
                longest = stall;
            }
        }
    }

    private final Map<Kind, Sum> sums = new LinkedHashMap<>();

    /** @param owned a stall that reaches beyond this time is added again with the rest of its own */
    public void add(StallTime time, Interval owned) {
        Sum sum = sums.computeIfAbsent(
                new Kind(time.activity(), time.kernelStack(), time instanceof OmittedStalls), first -> new Sum());
        long nanos = time.nanos();
        if (time instanceof Stall stall) {
            nanos = stall.clippedTo(owned).nanos();
            sum.count += owned.contains(stall.start()) ? 1 : 0;
            sum.offer(stall);
        } else {
            sum.count += time.count();
        }
        double share = nanos == time.nanos() ? 1 : (double) nanos / time.nanos();
        sum.nanos += nanos;
        sum.culpritNanos += share * time.details().culpritNanos();
        sum.cpuIdleNanos += share * time.details().cpuIdleNanos();
        sum.end = Math.max(sum.end, time.end());
        if (sums.size() > 2 * MOST_KINDS) {
            dropSubjects();
        }
    }

    private void dropSubjects() {
        List<Kind> smallest = sums.entrySet().stream()
                .sorted(Comparator.comparingLong(each -> -each.getValue().nanos))
                .skip(MOST_KINDS)
                .map(Map.Entry::getKey)
                .toList();
        for (Kind kind : smallest) {
            Activity.Stalled was = kind.activity;
            Activity.Stalled unnamed = new Activity.Stalled(
                    was.type(),
                    was.cause(),
                    was.subject() == null ? null : WaitKind.OTHER,
                    was.syscall(),
                    was.idle(),
                    null,
                    was.detail(),
                    was.timedOut(),
                    null);
            Sum sum = requireNonNull(sums.remove(kind));
            sums.computeIfAbsent(new Kind(unnamed, null, kind.omitted), first -> new Sum())
                    .add(sum);
        }
    }

    /** Their times and counts add up to those of all that were added. */
    public List<StallTime> all() {
        List<StallTime> all = new ArrayList<>();
        sums.forEach((kind, sum) -> {
            Sum rest = new Sum();
            rest.add(sum);
            if (sum.longest != null) {
                // Its pieces in other segments can be of another kind.
                Stall longest = sum.longest.within(new Interval.Span(sum.longest.end() - sum.nanos, sum.longest.end()));
                all.add(longest);
                rest.count--;
                rest.nanos -= longest.nanos();
                rest.culpritNanos -= longest.details().culpritNanos();
                rest.cpuIdleNanos -= longest.details().cpuIdleNanos();
            }
            Stall.Details details = new Stall.Details(
                    kind.activity,
                    rest.nanos,
                    0,
                    (long) Math.max(0, rest.culpritNanos),
                    (long) Math.max(0, rest.cpuIdleNanos),
                    null,
                    kind.kernelStack,
                    null,
                    false);
            if (kind.omitted) {
                all.add(new OmittedStalls(
                        new OmittedStalls.Period(rest.end, rest.end), rest.count, rest.nanos, details));
            } else if (rest.count != 0 || rest.nanos > 0) {
                all.add(new SummedStalls(rest.count, rest.nanos, rest.end, details));
            }
        });
        return all;
    }
}
