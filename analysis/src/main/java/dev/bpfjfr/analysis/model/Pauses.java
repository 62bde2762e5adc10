package dev.bpfjfr.analysis.model;

import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.event.EventSink;
import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.analysis.interval.IntervalIndex;
import dev.bpfjfr.protocol.catalog.StallCause;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The times when the JVM had stopped its Java threads, and the stalls that made them longer. */
public final class Pauses {
    public record Pause(Activity.Paused activity, long start, long end) implements Interval {}

    static final class Builder implements EventSink {
        private final Map<PauseKind, List<Pause>> byKind = new EnumMap<>(PauseKind.class);

        @Override
        public Consumer<Event> forType(String type) {
            for (PauseKind kind : PauseKind.values()) {
                if (kind.type().equals(type)) {
                    return event -> {
                        if (kind != PauseKind.VM_OPERATION || event.flag("safepoint")) {
                            of(kind).add(new Pause(
                                    new Activity.Paused(kind, event.text("operation")), event.start(), event.end()));
                        }
                    };
                }
            }
            return IGNORE;
        }

        private List<Pause> of(PauseKind kind) {
            return byKind.computeIfAbsent(kind, first -> new ArrayList<>());
        }

        Pauses build(Stream<Stall> stalls, PauseEstimates estimates, ContainerCounters counters) {
            List<Pause> all = new ArrayList<>(of(PauseKind.GC));
            IntervalIndex<Pause> collections = new IntervalIndex<>(all);
            of(PauseKind.VM_OPERATION)
                    .forEach(operation -> addRemainder(operation, collections.during(operation), all));
            all.addAll(of(PauseKind.REACHING_SAFEPOINT));
            all.sort(Interval.BY_START);
            return new Pauses(
                    all,
                    Stream.concat(stalls, estimates.stallsIn(all, counters).stream())
                            .toList());
        }

        /**
         * Adds the parts of a VM operation that lie outside its collections. For an ordinary collection they are too
         * short to matter, but a heap dump goes on long after its collection.
         */
        private static void addRemainder(Pause operation, List<Pause> collections, List<Pause> all) {
            long shortest = collections.isEmpty() ? 0 : SHORTEST_REMAINDER_NANOS;
            long start = operation.start;
            for (int i = 0; i <= collections.size(); i++) {
                long end = i < collections.size() ? collections.get(i).start : operation.end;
                if (end - start >= shortest) {
                    all.add(new Pause(operation.activity, start, end));
                }
                start = i < collections.size() ? collections.get(i).end : end;
            }
        }
    }

    private static final String VM_THREAD = "VM Thread";

    /** The kernel's names are cut to 15 bytes, and may be all that is known. */
    private static final Pattern PAUSE_THREAD =
            Pattern.compile(VM_THREAD + "|GC Thread#|[XZ]Worker|RuntimeWorker|Shenandoah GC T|Safepoint Clean");

    /** The VM thread checks about once a millisecond whether all threads have stopped. */
    private static final long SAFEPOINT_POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

    private static final long SHORTEST_REMAINDER_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private final List<Pause> all;
    private final IntervalIndex<Pause> index;
    private final IntervalIndex<Stall> onPauseThreads;
    private final IntervalIndex<Stall> beforeSafepoints;

    private Pauses(List<Pause> all, List<Stall> stalls) {
        this.all = List.copyOf(all);
        index = new IntervalIndex<>(all);
        Map<RecordedThread, Boolean> works = new HashMap<>();
        onPauseThreads = new IntervalIndex<>(stalls.stream()
                .filter(stall -> works.computeIfAbsent(stall.thread(), Pauses::worksInPauses) && !stall.idle())
                .toList());
        IntervalIndex<Pause> reaching = new IntervalIndex<>(
                all.stream().filter(Pauses::isReachingSafepoint).toList());
        // A safepoint never waits for a thread that is in a system call.
        beforeSafepoints = new IntervalIndex<>(stalls.stream()
                .filter(stall -> stall.thread().javaId() > 0
                        && stall.cause() != StallCause.BLOCKED
                        && !reaching.during(stall).isEmpty())
                .toList());
    }

    /** Whether an event is a pause or a part of one. Some collectors write those later, from another thread. */
    public static boolean isPause(String type, @Nullable RecordedThread thread) {
        return type.startsWith(PauseKind.GC.type()) || (thread != null && isVmThread(thread));
    }

    static boolean isVmThread(RecordedThread thread) {
        return thread.javaId() == 0 && thread.name().equals(VM_THREAD);
    }

    /** In order of their start. */
    public List<Pause> all() {
        return all;
    }

    public List<Pause> during(Interval interval) {
        return index.during(interval);
    }

    /** The stalls of the threads that a pause waited for, by the time they share with it. They can overlap each other. */
    public List<Stall> stallsIn(Interval pause) {
        List<Stall> found = onPauseThreads.during(pause);
        for (Pause part : during(pause)) {
            if (isReachingSafepoint(part) && part.start >= pause.start() && part.end <= pause.end()) {
                addStraggler(part, found);
            }
        }
        found.sort(
                Comparator.comparingLong((Stall stall) -> stall.overlap(pause)).reversed());
        return found;
    }

    private static boolean isReachingSafepoint(Pause pause) {
        return pause.activity.kind() == PauseKind.REACHING_SAFEPOINT;
    }

    private static boolean worksInPauses(RecordedThread thread) {
        return thread.javaId() == 0 && PAUSE_THREAD.matcher(thread.name()).lookingAt();
    }

    /**
     * A thread that is stalled in Java code cannot stop for a safepoint. Nothing records which thread was last, so this
     * takes the one whose stall ended just before the safepoint was reached.
     */
    private void addStraggler(Pause reaching, List<Stall> found) {
        long from = reaching.end - Math.max(SAFEPOINT_POLL_NANOS, reaching.nanos() / 10);
        List<Stall> candidates = beforeSafepoints.during(reaching);
        candidates.stream()
                .filter(stall -> stall.end() > from && stall.end() <= reaching.end)
                .max(Comparator.comparingLong(Stall::end))
                .ifPresent(last -> candidates.stream()
                        .filter(stall -> stall.thread().equals(last.thread()))
                        .forEach(found::add));
    }
}
