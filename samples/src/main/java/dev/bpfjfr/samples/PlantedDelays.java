package dev.bpfjfr.samples;

import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;

/** What each planted fault cost by {@link ThreadClock}, to compare with what the agent says. */
final class PlantedDelays {
    private final Map<String, Long> totals = new ConcurrentSkipListMap<>();

    void add(String fault, long nanos) {
        totals.merge(fault, nanos, Long::sum);
    }

    void print() {
        System.out.println("The planted delays of all requests, by the server's own clocks:");
        totals.forEach((fault, nanos) -> System.out.printf(Locale.ROOT, "  %-16s %7.1f ms%n", fault, nanos / 1e6));
    }
}
