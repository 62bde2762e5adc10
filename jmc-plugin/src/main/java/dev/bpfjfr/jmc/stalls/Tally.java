package dev.bpfjfr.jmc.stalls;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The sum of one or more stalls. */
public final class Tally {
    private final List<Stall> stalls = new ArrayList<>();
    private long nanos;
    private Stall longest;

    private Tally(Stall first) {
        longest = first;
    }

    /** @param stalls at least one */
    public static Tally of(List<Stall> stalls) {
        Tally tally = new Tally(stalls.get(0));
        stalls.forEach(tally::add);
        return tally;
    }

    /** One for each key, most time first. */
    public static List<Tally> by(Collection<Stall> stalls, Function<Stall, @Nullable Object> key) {
        Map<@Nullable Object, Tally> tallies = new HashMap<>();
        for (Stall stall : stalls) {
            tallies.computeIfAbsent(key.apply(stall), unused -> new Tally(stall))
                    .add(stall);
        }
        return tallies.values().stream()
                .sorted(Comparator.comparingLong(Tally::nanos).reversed())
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
