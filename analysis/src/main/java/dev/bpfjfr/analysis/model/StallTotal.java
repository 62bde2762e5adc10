package dev.bpfjfr.analysis.model;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The total of one or more stalls. */
public final class StallTotal<T extends StallTime> {
    /** A stall of its own says more than any total. */
    private static final Comparator<StallTime> BY_LENGTH = Comparator.comparing(
                    (StallTime time) -> time instanceof Stall)
            .thenComparingLong(time -> time instanceof Stall stall ? stall.fullNanos() : time.nanos());

    private final List<T> stalls = new ArrayList<>();
    private long nanos;
    private long count;
    private long omittedCount;
    private T longest;

    private StallTotal(T first) {
        longest = first;
    }

    /** @param stalls at least one */
    public static <T extends StallTime> StallTotal<T> of(List<T> stalls) {
        StallTotal<T> total = new StallTotal<>(stalls.get(0));
        stalls.forEach(total::add);
        return total;
    }

    /** One for each key, most time first. */
    public static <T extends StallTime> List<StallTotal<T>> by(
            Collection<T> stalls, Function<T, @Nullable Object> key) {
        Map<@Nullable Object, StallTotal<T>> totals = new LinkedHashMap<>();
        for (T stall : stalls) {
            totals.computeIfAbsent(key.apply(stall), unused -> new StallTotal<>(stall))
                    .add(stall);
        }
        return totals.values().stream()
                .sorted(Comparator.comparingLong((StallTotal<T> total) -> total.nanos)
                        .reversed())
                .toList();
    }

    private void add(T stall) {
        nanos += stall.nanos();
        count += stall.count();
        omittedCount += stall instanceof OmittedStalls ? stall.count() : 0;
        stalls.add(stall);
        longest = BY_LENGTH.compare(stall, longest) > 0 ? stall : longest;
    }

    public long nanos() {
        return nanos;
    }

    public long count() {
        return count;
    }

    /** How many of them have no event of their own. */
    public long omittedCount() {
        return omittedCount;
    }

    public List<T> stalls() {
        return stalls;
    }

    /** The longest stall, or if all were omitted, their largest total. */
    public T longest() {
        return longest;
    }
}
