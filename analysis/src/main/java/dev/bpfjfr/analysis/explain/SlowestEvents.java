package dev.bpfjfr.analysis.explain;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.event.EventSink;
import dev.bpfjfr.protocol.catalog.Catalog;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.LongStream;

/** Finds the longest events of a type. As in the {@code jfr} tool, the last part of the type's name will do. */
public final class SlowestEvents implements EventSink {
    /**
     * @param count of all the type's events
     * @param events longest first
     */
    public record Result(String type, long count, long medianNanos, List<Occurrence> events) {}

    /** The agent's instants last one tick. */
    private static final long INSTANT_NANOS = 1;

    private static final Comparator<Occurrence> LONGEST_FIRST =
            Comparator.comparingLong(Occurrence::nanos).reversed().thenComparingLong(Occurrence::start);

    private final class Candidate {
        final LongStream.Builder durations = LongStream.builder();
        final PriorityQueue<Occurrence> longest = new PriorityQueue<>(LONGEST_FIRST.reversed());

        void add(Event event) {
            long nanos = event.duration();
            durations.add(nanos);
            if (nanos > INSTANT_NANOS
                    && (longest.size() < limit || nanos >= longest.element().nanos())) {
                longest.add(Occurrence.of(event));
            }
            if (longest.size() > limit) {
                longest.remove();
            }
        }
    }

    private final String wanted;
    private final int limit;
    private final Map<String, Candidate> candidates = new HashMap<>();
    private final Set<String> withDuration = new HashSet<>();

    public SlowestEvents(String wanted, int limit) {
        this.wanted = wanted;
        this.limit = limit;
    }

    @Override
    public Consumer<Event> forType(String type) {
        Consumer<Event> any = event -> {
            if (!withDuration.contains(type) && event.duration() > INSTANT_NANOS) {
                withDuration.add(type);
            }
        };
        return matches(type)
                ? any.andThen(event -> candidates
                        .computeIfAbsent(type, first -> new Candidate())
                        .add(event))
                : any;
    }

    private boolean matches(String type) {
        return type.equals(wanted) || type.endsWith("." + wanted);
    }

    /** The types that have an event with a duration. The application's own come first. */
    public List<String> typesWithDuration() {
        return withDuration.stream()
                .sorted(Comparator.comparing(Catalog::isAgentType)
                        .thenComparing(type -> type.startsWith("jdk."))
                        .thenComparing(Comparator.naturalOrder()))
                .toList();
    }

    /** Those of {@link #typesWithDuration} that the name may mean. One with exactly that name is the only one. */
    public List<String> matchingTypes() {
        return withDuration.contains(wanted)
                ? List.of(wanted)
                : typesWithDuration().stream().filter(this::matches).toList();
    }

    /** Whether the name fits any event, with a duration or not. */
    public boolean hasMatchingEvents() {
        return !candidates.isEmpty();
    }

    /** May be called once for each of {@link #matchingTypes}. */
    public Result of(String type) {
        Candidate found = requireNonNull(candidates.get(type));
        long[] sorted = found.durations.build().sorted().toArray();
        return new Result(
                type,
                sorted.length,
                sorted[sorted.length / 2],
                found.longest.stream().sorted(LONGEST_FIRST).toList());
    }
}
