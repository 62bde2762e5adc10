package dev.bpfjfr.analysis.model;

import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.analysis.interval.IntervalIndex;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Each thread's intervals. A thread's are indexed when they are first searched, after which none may be added. */
final class ByThread<T extends Interval> {
    private final Map<RecordedThread, List<T>> all = new HashMap<>();
    private final Map<RecordedThread, IntervalIndex<T>> indexes = new ConcurrentHashMap<>();

    void add(RecordedThread thread, T interval) {
        all.computeIfAbsent(thread, first -> new ArrayList<>()).add(interval);
    }

    /** In order of their start. */
    List<T> during(RecordedThread thread, Interval time) {
        return indexes.computeIfAbsent(thread, first -> new IntervalIndex<>(all.getOrDefault(thread, List.of())))
                .during(time);
    }

    /** In no particular order. */
    Map<RecordedThread, List<T>> all() {
        return Collections.unmodifiableMap(all);
    }
}
