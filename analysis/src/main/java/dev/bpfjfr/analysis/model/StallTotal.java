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
public final class StallTotal {
    private final List<Stall> stalls = new ArrayList<>();
    private long nanos;
    private Stall longest;

    private StallTotal(Stall first) {
        longest = first;
    }

    /** @param stalls at least one */
    public static StallTotal of(List<Stall> stalls) {
        StallTotal total = new StallTotal(stalls.get(0));
        stalls.forEach(total::add);
        return total;
    }

    /** One for each key, most time first. */
    public static List<StallTotal> by(Collection<Stall> stalls, Function<Stall, @Nullable Object> key) {
        Map<@Nullable Object, StallTotal> totals = new LinkedHashMap<>();
        for (Stall stall : stalls) {
            totals.computeIfAbsent(key.apply(stall), unused -> new StallTotal(stall))
                    .add(stall);
        }
        return totals.values().stream()
                .sorted(Comparator.comparingLong(StallTotal::nanos).reversed())
                .toList();
    }

    private void add(Stall stall) {
        nanos += stall.nanos();
        stalls.add(stall);
        longest = stall.fullNanos() > longest.fullNanos() ? stall : longest;
    }

    public long nanos() {
        return nanos;
    }

    public long count() {
        return stalls.size();
    }

    public List<Stall> stalls() {
        return stalls;
    }

    public Stall longest() {
        return longest;
    }
}
