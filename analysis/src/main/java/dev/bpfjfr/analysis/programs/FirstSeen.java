package dev.bpfjfr.analysis.programs;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Distinct values, in the order in which the recording first has them, whatever order its events are read in. */
final class FirstSeen<T> {
    /** @param sequence keeps the order of the values of one event */
    private record Place(long time, long sequence) {}

    private final Map<T, Place> places = new HashMap<>();
    private long added;

    void add(T value, long time) {
        places.merge(value, new Place(time, added++), (known, other) -> other.time < known.time ? other : known);
    }

    List<T> inOrder() {
        return places.entrySet().stream()
                .sorted(Map.Entry.comparingByValue(
                        Comparator.comparingLong(Place::time).thenComparingLong(Place::sequence)))
                .map(Map.Entry::getKey)
                .toList();
    }
}
