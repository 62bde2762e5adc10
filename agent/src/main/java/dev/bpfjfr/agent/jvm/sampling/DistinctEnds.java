package dev.bpfjfr.agent.jvm.sampling;

import java.util.LinkedHashSet;
import java.util.Set;

/** JMC miscounts overlapping events of one type that end at the same instant. This moves their ends apart. */
final class DistinctEnds {
    /** Well above the rounding of JFR's clock. */
    private static final long STEP_NANOS = 2000;

    private static final int REMEMBERED = 2048;

    private final Set<Long> used = new LinkedHashSet<>();

    /** An instant at or just before this one, which no recent event has. */
    long near(long end) {
        long step = Math.floorDiv(end, STEP_NANOS);
        while (!used.add(step)) {
            step--;
        }
        if (used.size() > REMEMBERED) {
            used.remove(used.iterator().next());
        }
        return step * STEP_NANOS;
    }
}
