package dev.bpfjfr.jmc.stalls;

import dev.bpfjfr.jmc.RecordedThread;
import dev.bpfjfr.jmc.Row;
import dev.bpfjfr.jmc.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmc.common.item.IItemCollection;

/** The times when the JVM had stopped its Java threads, and the stalls that made them longer. */
public final class Pauses {
    public enum Kind {
        GC("jdk.GCPhasePause"),
        REACHING_SAFEPOINT("jdk.SafepointBegin"),
        VM_OPERATION("jdk.ExecuteVMOperation");

        private final String type;

        Kind(String type) {
            this.type = type;
        }

        /** Of its events. */
        public String type() {
            return type;
        }
    }

    /** @param description to follow "in" */
    public record Pause(Kind kind, long start, long end, String description) implements Span {}

    private static final String VM_THREAD = "VM Thread";

    /** The kernel's names are cut to 15 bytes, and may be all that is known. */
    private static final Pattern PAUSE_THREAD =
            Pattern.compile(VM_THREAD + "|GC Thread#|[XZ]Worker|RuntimeWorker|Shenandoah GC T|Safepoint Clean");

    /** The VM thread looks about once a millisecond whether all threads have stopped. */
    private static final long NOTICE_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

    private static final long SHORTEST_REMAINDER_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private final Stalls stalls;
    private final List<Pause> all = new ArrayList<>();
    private final Timeline<Pause> timeline;
    private @Nullable Timeline<Stall> onPauseThreads;
    private @Nullable Timeline<Stall> onJavaThreads;

    public Pauses(IItemCollection events, Stalls stalls) {
        this.stalls = stalls;
        Row.of(events, Kind.GC.type).forEach(event -> all.add(pause(Kind.GC, event, "a GC pause")));
        Timeline<Pause> collections = new Timeline<>(all);
        Row.of(events, Kind.VM_OPERATION.type)
                .filter(event -> event.flag("safepoint"))
                .map(event -> pause(Kind.VM_OPERATION, event, "a safepoint for " + Words.name(event.text("operation"))))
                .forEach(operation -> addAround(collections.during(operation), operation));
        Row.of(events, Kind.REACHING_SAFEPOINT.type)
                .forEach(event -> all.add(pause(Kind.REACHING_SAFEPOINT, event, "a wait for all threads to stop")));
        timeline = new Timeline<>(all);
    }

    /** A heap dump, say, goes on for long after the collection in it. What is left of an ordinary one is not worth telling. */
    private void addAround(List<Pause> collections, Pause operation) {
        long shortest = collections.isEmpty() ? 0 : SHORTEST_REMAINDER_NANOS;
        long start = operation.start;
        for (int i = 0; i <= collections.size(); i++) {
            long end = i < collections.size() ? collections.get(i).start : operation.end;
            if (end - start >= shortest) {
                all.add(new Pause(operation.kind, start, end, operation.description));
            }
            start = i < collections.size() ? collections.get(i).end : end;
        }
    }

    private static Pause pause(Kind kind, Row event, String description) {
        return new Pause(kind, event.startTime(), event.startTime() + event.duration(), description);
    }

    /** Whether the event is a pause or a part of one. Some collectors write those later, from another thread. */
    public static boolean isPause(Row event) {
        RecordedThread thread = event.thread();
        return event.type().getIdentifier().startsWith("jdk.GCPhasePause")
                || (thread != null && thread.javaId() == 0 && thread.name().equals(VM_THREAD));
    }

    public List<Pause> all() {
        return all;
    }

    public List<Pause> during(Span span) {
        return timeline.during(span);
    }

    /** The stalls of the threads that a pause waited for, by the time they share with it. They can overlap each other. */
    public List<Stall> stallsIn(Span pause) {
        if (onPauseThreads == null) {
            Map<RecordedThread, Boolean> works = new HashMap<>();
            onPauseThreads = new Timeline<>(stalls.all()
                    .filter(stall -> works.computeIfAbsent(stall.thread(), Pauses::worksInPauses) && !stall.idle())
                    .toList());
        }
        List<Stall> found = onPauseThreads.during(pause);
        for (Pause part : during(pause)) {
            if (part.kind == Kind.REACHING_SAFEPOINT && part.start >= pause.start() && part.end <= pause.end()) {
                addStraggler(part, found);
            }
        }
        found.sort(
                Comparator.comparingLong((Stall stall) -> stall.overlap(pause)).reversed());
        return found;
    }

    private static boolean worksInPauses(RecordedThread thread) {
        return thread.javaId() == 0 && PAUSE_THREAD.matcher(thread.name()).lookingAt();
    }

    /**
     * A thread that is stalled in Java code cannot stop for a safepoint. Nothing records which thread was last, so this
     * takes the one whose stall ended just before the safepoint was reached. One in a system call is never waited for.
     */
    private void addStraggler(Pause reaching, List<Stall> found) {
        if (onJavaThreads == null) {
            onJavaThreads = new Timeline<>(stalls.all()
                    .filter(stall -> stall.thread().javaId() > 0 && stall.cause() != Cause.BLOCKED)
                    .toList());
        }
        long from = reaching.end - Math.max(NOTICE_NANOS, reaching.nanos() / 10);
        List<Stall> candidates = onJavaThreads.during(reaching);
        candidates.stream()
                .filter(stall -> stall.end() > from && stall.end() <= reaching.end)
                .max(Comparator.comparingLong(Stall::end))
                .ifPresent(last -> candidates.stream()
                        .filter(stall -> stall.thread().equals(last.thread()))
                        .forEach(found::add));
    }
}
