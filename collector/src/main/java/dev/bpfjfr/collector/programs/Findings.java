package dev.bpfjfr.collector.programs;

import dev.bpfjfr.linux.bpf.Search;
import dev.bpfjfr.linux.time.KernelClock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What one search found for each program. It no longer changes once the search has ended. */
final class Findings<T> implements Search.Sink<T> {
    /** One program can be on thousands of cgroups, and its lists are written in every chunk. */
    private static final int MAX_PER_PROGRAM = 32;

    private final long startedAt = KernelClock.now();
    private final Map<Integer, List<T>> values = new HashMap<>();
    private final Map<Integer, Integer> omitted = new HashMap<>();
    boolean complete;

    @Override
    public void found(int programId, T value) {
        List<T> known = values.computeIfAbsent(programId, id -> new ArrayList<>());
        if (known.contains(value)) {
            return;
        } else if (known.size() < MAX_PER_PROGRAM) {
            known.add(value);
        } else {
            omitted.merge(programId, 1, Integer::sum);
        }
    }

    List<T> of(Program program) {
        return values.getOrDefault(program.id, List.of());
    }

    int omittedOf(Program program) {
        return omitted.getOrDefault(program.id, 0);
    }

    /** Whether finding nothing for the program means that there was nothing. */
    boolean covers(Program program) {
        return complete && program.loadedAt < startedAt;
    }
}
