package dev.bpfjfr.analysis.explain;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.event.EventSink;
import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.model.Durations;
import dev.bpfjfr.protocol.catalog.Catalog;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the longest events of a type. As in the {@code jfr} tool, the last part of the type's name will do. */
public final class SlowestEvents implements EventSink {
    /**
     * @param name the type, or a value of the field that the events are grouped by; null for events without that field
     * @param count of all its events
     * @param events longest first
     */
    public record Result(
            @Nullable String name, long count, long totalNanos, long medianNanos, List<Occurrence> events) {}

    /** The values of the field beyond these many are one group, as those of an id would be. */
    private static final int MAX_GROUPS = 1000;

    private static final int MOST_FOR_EXACT_MEDIAN = 2000;
    private static final String THREAD = "thread";
    private static final String OTHER_VALUES = "(other values)";

    /** The agent's instants last one tick. */
    private static final long INSTANT_NANOS = 1;

    private static final Comparator<Occurrence> LONGEST_FIRST =
            Comparator.comparingLong(Occurrence::nanos).reversed().thenComparingLong(Occurrence::start);

    private final class Candidate {
        final LongStream.Builder firstDurations = LongStream.builder();
        final Durations durations = new Durations();
        long totalNanos;
        final PriorityQueue<Occurrence> longest = new PriorityQueue<>(LONGEST_FIRST.reversed());

        void add(Event event) {
            long nanos = event.duration();
            durations.add(nanos);
            totalNanos += nanos;
            if (durations.count() <= MOST_FOR_EXACT_MEDIAN) {
                firstDurations.add(nanos);
            }
            if (nanos > INSTANT_NANOS
                    && (longest.size() < limit || nanos >= longest.element().nanos())) {
                longest.add(Occurrence.of(event));
            }
            if (longest.size() > limit) {
                longest.remove();
            }
        }

        Result result(@Nullable String name) {
            long[] sorted = firstDurations.build().sorted().toArray();
            return new Result(
                    name,
                    durations.count(),
                    totalNanos,
                    sorted.length == 0 || sorted.length < durations.count()
                            ? durations.percentile(50)
                            : sorted[sorted.length / 2],
                    longest.stream().sorted(LONGEST_FIRST).toList());
        }
    }

    private final String wanted;
    private final int limit;
    private final Predicate<Event> filter;
    private final @Nullable String groupField;
    private final Map<String, Map<@Nullable String, Candidate>> groups = new HashMap<>();
    private final Set<String> fields = new TreeSet<>();
    private final Map<String, Candidate> candidates = new HashMap<>();
    private final Set<String> withDuration = new HashSet<>();

    /** @param limit for the type, and for each group */
    public SlowestEvents(String wanted, int limit, Predicate<Event> filter, @Nullable String groupField) {
        this.filter = filter;
        this.groupField = groupField;
        this.wanted = wanted;
        this.limit = limit;
    }

    @Override
    public Consumer<Event> forType(String type) {
        Consumer<Event> any = event -> {
            if (event.duration() > INSTANT_NANOS && !withDuration.contains(type)) {
                withDuration.add(type);
            }
        };
        return matches(type) ? any.andThen(event -> add(type, event)) : any;
    }

    private void add(String type, Event event) {
        Candidate all = candidates.computeIfAbsent(type, first -> {
            fields.addAll(event.fieldNames());
            return new Candidate();
        });
        if (!filter.test(event)) {
            return;
        }
        all.add(event);
        if (groupField != null) {
            Map<@Nullable String, Candidate> ofType = groups.computeIfAbsent(type, first -> new HashMap<>());
            String value = valueOf(event, groupField);
            ofType.computeIfAbsent(
                            ofType.size() < MAX_GROUPS || ofType.containsKey(value) ? value : OTHER_VALUES,
                            first -> new Candidate())
                    .add(event);
        }
    }

    /** A field as text. {@code thread} is the name of the event's thread, unless it has a field of that name. */
    public static @Nullable String valueOf(Event event, String field) {
        if (field.equals(THREAD) && !event.fieldNames().contains(THREAD)) {
            RecordedThread thread = event.thread();
            return thread == null ? null : thread.name();
        }
        String text = event.text(field);
        return text != null ? text : event.fieldsAsText().get(field);
    }

    /** Those that {@link #valueOf} takes, for the events that the name fits. */
    public List<String> fields() {
        return Stream.concat(fields.stream(), Stream.of(THREAD))
                .filter(field -> !field.equals("stackTrace"))
                .distinct()
                .sorted()
                .toList();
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
        return requireNonNull(candidates.get(type)).result(type);
    }

    /** Likewise. Those that took the most time in all come first. */
    public List<Result> groupsOf(String type) {
        return groups.getOrDefault(type, Map.of()).entrySet().stream()
                .map(group -> group.getValue().result(group.getKey()))
                .sorted(Comparator.comparingLong(Result::totalNanos)
                        .reversed()
                        .thenComparing(group -> String.valueOf(group.name)))
                .toList();
    }
}
