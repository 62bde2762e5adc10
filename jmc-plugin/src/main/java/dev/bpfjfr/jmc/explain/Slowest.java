package dev.bpfjfr.jmc.explain;

import dev.bpfjfr.jmc.Evidence;
import dev.bpfjfr.jmc.Row;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.stream.LongStream;

/**
 * The longest events of a type, longest first.
 *
 * @param count of all its events
 */
public record Slowest(String type, long count, long medianNanos, List<Row> events) {
    private record Ranked(long nanos, Row event) {}

    /** The agent's instants last one tick. */
    private static final long INSTANT_NANOS = 1;

    /** @param type one of {@link #typesWithDuration} */
    public static Slowest of(Evidence evidence, String type, int limit) {
        Comparator<Ranked> shortestFirst = Comparator.comparingLong(Ranked::nanos);
        PriorityQueue<Ranked> longest = new PriorityQueue<>(shortestFirst);
        LongStream.Builder durations = LongStream.builder();
        evidence.rows(type).forEach(event -> {
            long nanos = event.duration();
            durations.add(nanos);
            if (nanos > INSTANT_NANOS && (longest.size() < limit || nanos > longest.element().nanos)) {
                longest.add(new Ranked(nanos, event));
            }
            if (longest.size() > limit) {
                longest.remove();
            }
        });
        long[] sorted = durations.build().sorted().toArray();
        return new Slowest(
                type,
                sorted.length,
                sorted[sorted.length / 2],
                longest.stream()
                        .sorted(shortestFirst.reversed())
                        .map(Ranked::event)
                        .toList());
    }

    /** The application's own come first. */
    public static List<String> typesWithDuration(Evidence evidence) {
        return evidence.events().stream()
                .filter(items -> items.getType().getAccessorKeys().keySet().stream()
                        .anyMatch(key -> key.getIdentifier().equals("duration")))
                .filter(items -> Row.of(items).anyMatch(event -> event.duration() > INSTANT_NANOS))
                .map(items -> items.getType().getIdentifier())
                .distinct()
                .sorted(Comparator.comparing((String type) -> type.matches("(bpf|kernel)\\..*"))
                        .thenComparing(type -> type.startsWith("jdk."))
                        .thenComparing(Comparator.naturalOrder()))
                .toList();
    }
}
