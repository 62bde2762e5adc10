package dev.bpfjfr.analysis.model;

import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.analysis.interval.IntervalIndex;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Each thread's intervals. A thread's are indexed when they are first searched, after which none may be added. */
final class ByThread<T extends Interval> {
    /** Most virtual threads have so few that an index would cost more than it saves. */
    private static final int FEW = 8;

    private final Map<RecordedThread, List<T>> all = new HashMap<>();
    private final Map<RecordedThread, IntervalIndex<T>> indexes = new HashMap<>();

    void add(RecordedThread thread, T interval) {
        all.computeIfAbsent(thread, first -> new ArrayList<>(2)).add(interval);
    }

    /** In order of their start. */
    List<T> during(RecordedThread thread, Interval time) {
        List<T> ofThread = all.getOrDefault(thread, List.of());
        if (ofThread.size() > FEW) {
            return indexes.computeIfAbsent(thread, first -> new IntervalIndex<>(ofThread))
                    .during(time);
        }
        List<T> found = new ArrayList<>();
        for (T interval : ofThread) {
            if (interval.overlaps(time)) {
                found.add(interval);
            }
        }
        found.sort(Interval.BY_START);
        return found;
    }

    /** In no particular order. */
    Map<RecordedThread, List<T>> all() {
        return Collections.unmodifiableMap(all);
    }
}
