package dev.bpfjfr.bench;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/** Runs competing trials in interleaved rounds, each in a new process, and prints an {@link Estimate} of each figure. */
final class Comparison {
    interface Trial {
        /** Returns one value for each of the comparison's units. */
        double[] run() throws Exception;
    }

    private final String title;
    private final List<String> units;
    private final Map<String, Trial> trials = new LinkedHashMap<>();
    private final Map<String, List<double[]>> results = new HashMap<>();

    private int rounds;

    Comparison(String title, String... units) {
        this.title = title;
        this.units = List.of(units);
    }

    Comparison add(String name, Trial trial) {
        trials.put(name, trial);
        return this;
    }

    Comparison run(int repeats) throws Exception {
        rounds = repeats;
        System.out.println("\n" + title);
        List<String> order = new ArrayList<>(trials.keySet());
        for (int i = 0; i < repeats; i++) {
            for (String name : order) {
                results.computeIfAbsent(name, first -> new ArrayList<>())
                        .add(requireNonNull(trials.get(name)).run());
            }
            // Each round starts with a different trial, to spread any effect of the order.
            Collections.rotate(order, 1);
        }
        for (String name : trials.keySet()) {
            StringJoiner line = new StringJoiner("; ", "  %-30s ".formatted(name), "");
            for (int unit = 0; unit < units.size(); unit++) {
                line.add(estimate(name, unit) + " " + units.get(unit));
            }
            System.out.println(line);
        }
        return this;
    }

    Estimate estimate(String name, int unit) {
        return Estimate.of(requireNonNull(results.get(name)).stream().mapToDouble(values -> values[unit]));
    }

    Estimate difference(String name, String base, int unit) {
        return byRound(round -> value(name, round, unit) - value(base, round, unit));
    }

    Estimate ratio(String name, String base) {
        return byRound(round -> value(name, round, 0) / value(base, round, 0));
    }

    /** What one trial adds to the base, in multiples of what its peer adds. */
    Estimate addedRatio(String name, String peer, String base) {
        return byRound(round ->
                (value(name, round, 0) - value(base, round, 0)) / (value(peer, round, 0) - value(base, round, 0)));
    }

    /** Trials are compared within a round, so that a machine whose speed drifts affects both sides alike. */
    private Estimate byRound(IntToDoubleFunction figure) {
        return Estimate.of(IntStream.range(0, rounds).mapToDouble(figure));
    }

    private double value(String name, int round, int unit) {
        return requireNonNull(results.get(name)).get(round)[unit];
    }
}
