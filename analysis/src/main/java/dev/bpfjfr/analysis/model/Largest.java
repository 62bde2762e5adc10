package dev.bpfjfr.analysis.model;

import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/** Keeps the values with the largest keys, of any number that are offered. Of equal keys, the first offered stay. */
public final class Largest<T> {
    private record Entry<T>(long key, long order, T value) {}

    private final int limit;
    private final Comparator<Entry<T>> smallestFirst = (one, other) ->
            one.key != other.key ? Long.compare(one.key, other.key) : Long.compare(other.order, one.order);
    private final PriorityQueue<Entry<T>> kept = new PriorityQueue<>(smallestFirst);
    private long offered;

    public Largest(int limit) {
        this.limit = limit;
    }

    /** Whether a value with that key would be kept, so that no other need be made. */
    public boolean admits(long key) {
        return kept.size() < limit || key > kept.element().key;
    }

    public void add(long key, T value) {
        if (admits(key)) {
            kept.add(new Entry<>(key, offered++, value));
        }
        if (kept.size() > limit) {
            kept.remove();
        }
    }

    /** Largest first. */
    public List<T> all() {
        return kept.stream().sorted(smallestFirst.reversed()).map(Entry::value).toList();
    }
}
