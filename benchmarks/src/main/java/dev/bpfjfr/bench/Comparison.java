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
            StringJoiner line = new StringJoiner("; ", "  %-31s".formatted(name), "");
            for (int unit = 0; unit < units.size(); unit++) {
                double[] values = sorted(name, unit);
                line.add("%s (%s to %s) %s"
                        .formatted(
                                text(median(name, unit)),
                                text(values[0]),
                                text(values[values.length - 1]),
                                units.get(unit)));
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
        double[] values = sorted(name, unit);
        return (values[(values.length - 1) / 2] + values[values.length / 2]) / 2;
    }

    double median(String name) {
        return median(name, 0);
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
