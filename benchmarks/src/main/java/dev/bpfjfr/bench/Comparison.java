package dev.bpfjfr.bench;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/** Runs competing trials in interleaved rounds, and prints the median and range of each figure. */
final class Comparison {
    interface Trial {
        /** Returns one value for each of the comparison's units. */
        double[] run() throws Exception;
    }

    private final String title;
    private final List<String> units;
    private final Map<String, Trial> trials = new LinkedHashMap<>();
    private final Map<String, List<double[]>> results = new HashMap<>();

    Comparison(String title, String... units) {
        this.title = title;
        this.units = List.of(units);
    }

    Comparison add(String name, Trial trial) {
        trials.put(name, trial);
        return this;
    }

    Comparison run(int repeats) throws Exception {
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
                line.add(medianAndRange(sorted(name, unit)) + " " + units.get(unit));
            }
            System.out.println(line);
        }
        return this;
    }

    private double[] sorted(String name, int unit) {
        return requireNonNull(results.get(name)).stream()
                .mapToDouble(values -> values[unit])
                .sorted()
                .toArray();
    }

    double median(String name, int unit) {
        return median(sorted(name, unit));
    }

    double median(String name) {
        return median(name, 0);
    }

    /** Prints a figure of every other trial as a ratio to the base's. */
    void printRatios(String base, int unit) {
        System.out.println("  Times " + base + ", in " + units.get(unit) + ":");
        for (String name : trials.keySet()) {
            if (!name.equals(base)) {
                System.out.printf("    %-29s%s%n", name, medianAndRange(sortedRatios(name, base, unit)));
            }
        }
    }

    double medianRatio(String name, String base, int unit) {
        return median(sortedRatios(name, base, unit));
    }

    /** Each ratio is taken within one round, so that a machine whose speed drifts affects both sides alike. */
    private double[] sortedRatios(String name, String base, int unit) {
        List<double[]> values = requireNonNull(results.get(name));
        List<double[]> baseValues = requireNonNull(results.get(base));
        return IntStream.range(0, values.size())
                .mapToDouble(round -> values.get(round)[unit] / baseValues.get(round)[unit])
                .sorted()
                .toArray();
    }

    private static double median(double[] sorted) {
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    private static String medianAndRange(double[] sorted) {
        return "%s (%s to %s)".formatted(text(median(sorted)), text(sorted[0]), text(sorted[sorted.length - 1]));
    }

    static void judge(String what, double value, double limit) {
        System.out.printf(
                "  %s %s: %s, at most %s%n", value <= limit ? "holds " : "MISSES", what, text(value), text(limit));
    }

    private static String text(double value) {
        return String.format(
                Locale.ROOT, Math.abs(value) >= 100 ? "%.0f" : Math.abs(value) >= 10 ? "%.1f" : "%.3f", value);
    }
}
