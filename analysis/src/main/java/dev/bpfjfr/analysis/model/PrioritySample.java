package dev.bpfjfr.analysis.model;

import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A sample of weighted values from which any subset's total can be estimated without bias. A value's chance grows with its
 * weight. This is priority sampling, after Duffield, Lund and Thorup.
 */
public final class PrioritySample<T> {
    /** @param weight what it stands for, which is at least its own */
    public record Kept<T>(T value, long weight) {}

    private record Entry<T>(T value, long weight, long priority) {}

    private final Largest<Entry<T>> largest;

    /** With a fixed seed, so that a recording always gives the same report. */
    private final SplittableRandom random = new SplittableRandom(0);

    public PrioritySample(int size) {
        // The priority of the first that is left out is the threshold.
        largest = new Largest<>(size + 1);
    }

    /** @param value is asked only if it would be kept, and may still withdraw by giving null */
    public void offer(long weight, Supplier<@Nullable T> value) {
        long priority = (long) (weight / (1 - random.nextDouble()));
        T made = largest.admits(priority) ? value.get() : null;
        if (made != null) {
            largest.add(priority, new Entry<>(made, weight, priority));
        }
    }

    /** Whether a sample of that size has all that were offered. */
    public boolean isComplete(int size) {
        return largest.all().size() <= size;
    }

    /** @param size at most the one that it was made for */
    public List<Kept<T>> take(int size) {
        List<Entry<T>> all = largest.all();
        long threshold = all.size() > size ? all.get(size).priority : 0;
        return all.stream()
                .limit(size)
                .map(entry -> new Kept<>(entry.value, Math.max(entry.weight, threshold)))
                .toList();
    }
}
