package dev.bpfjfr.collector.stalls;

import dev.bpfjfr.protocol.catalog.StallCause.Fields;
import dev.bpfjfr.protocol.layout.Field;
import dev.bpfjfr.protocol.layout.Unit;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps any instant of a thread from being in two events. A stall that is in progress at a chunk's end is written up to
 * then, and the kernel still sends all of it later; only the remainder may become another event.
 */
final class EmittedRanges {
    /** The last stall of a thread that became an event, with its totals from its start to {@code end}. */
    private record EmittedRange(long start, long end, Map<Field, Object> payload) {}

    private static final EmittedRange NOTHING = new EmittedRange(0, 0, Map.of());

    private final Map<Integer, EmittedRange> byThread = new HashMap<>();

    private final Set<Integer> justReported = new HashSet<>();
    private final Set<Integer> ended = new HashSet<>();

    /** Records repeat only for a thread that was stalled at a chunk's end, so no other needs an entry. */
    void track(int tid) {
        byThread.putIfAbsent(tid, NOTHING);
        justReported.add(tid);
    }

    /** If not, the stall need not go through {@link #remainder}. */
    boolean mayRepeat(int tid, long start) {
        return !byThread.isEmpty() && (justReported.contains(tid) || start < byThread.getOrDefault(tid, NOTHING).end);
    }

    /** Its entry stays for now, since the iterator's report of its last stall can come after the end. */
    void threadEnded(int tid) {
        if (byThread.containsKey(tid)) {
            ended.add(tid);
        }
    }

    /** All that the iterator reported has been through {@link #remainder}. */
    void settle() {
        byThread.keySet().removeAll(ended);
        ended.clear();
        justReported.clear();
    }

    /** The part of a stall that no event holds yet, which from now on counts as emitted. Null if there is none. */
    @Nullable
    Stall remainder(Stall stall) {
        int tid = stall.thread().tid();
        EmittedRange emitted = byThread.getOrDefault(tid, NOTHING);
        long start = Math.max(stall.start(), emitted.end);
        if (start >= stall.end()) {
            return null;
        }
        byThread.replace(tid, new EmittedRange(stall.start(), stall.end(), stall.payload()));
        Map<Field, Object> earlier = emitted.start == stall.start() ? emitted.payload : Map.of();
        Map<Field, Object> rest = new HashMap<>(stall.payload());
        rest.replaceAll((field, value) -> {
            if (field.unit() == Unit.NANOSECONDS) {
                return Math.max(0, Math.min(stall.end() - start, increase(field, value, earlier)));
            }
            // A sleep that spans a chunk's end is in both pieces.
            return field.equals(Fields.SLEEP_COUNT) ? (Object) Math.max(1, increase(field, value, earlier)) : value;
        });
        return stall.from(start, rest);
    }

    private static long increase(Field field, Object total, Map<Field, Object> earlier) {
        return (Long) total - (Long) earlier.getOrDefault(field, 0L);
    }
}
