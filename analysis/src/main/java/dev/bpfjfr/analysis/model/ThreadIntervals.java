package dev.bpfjfr.analysis.model;

import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.event.EventSink;
import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.protocol.catalog.KernelEvents;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Each thread's waits, as the JVM recorded them, and its periods of {@code kernel.ThreadSummary}. */
public final class ThreadIntervals implements EventSink {
    public record Wait(Activity.Waiting activity, long start, long end) implements Interval {}

    /** @param busyNanos how much of it can have gone to anything but waiting for work */
    public record Period(long start, long end, long onCpuNanos, long runQueueNanos, long busyNanos)
            implements Interval {}

    private final Map<RecordedThread, List<Wait>> waits = new HashMap<>();
    private final Map<RecordedThread, List<Period>> periods = new HashMap<>();
    private final Map<Activity.Waiting, Activity.Waiting> activities = new HashMap<>();

    ThreadIntervals() {}

    @Override
    public Consumer<Event> forType(String type) {
        JvmWait kind = JvmWait.ofType(type);
        if (kind != null) {
            return addTo(
                    waits,
                    event -> new Wait(
                            activities.computeIfAbsent(kind.activityOf(event), first -> first),
                            event.start(),
                            event.end()));
        }
        return type.equals(KernelEvents.THREAD_SUMMARY.name()) ? addTo(periods, ThreadIntervals::period) : IGNORE;
    }

    private static <T> Consumer<Event> addTo(Map<RecordedThread, List<T>> byThread, Function<Event, T> read) {
        return event -> {
            RecordedThread thread = event.thread();
            if (thread != null) {
                byThread.computeIfAbsent(thread, first -> new ArrayList<>()).add(read.apply(event));
            }
        };
    }

    private static Period period(Event event) {
        long start = event.start();
        long nanos = event.duration();
        Long onCpu = event.number(KernelEvents.ON_CPU_TIME);
        Long runQueue = event.number(KernelEvents.RUN_QUEUE_TIME);
        // An absent figure could be anything up to the whole period.
        long busy = Objects.requireNonNullElse(onCpu, nanos)
                + Objects.requireNonNullElse(runQueue, nanos)
                + event.numberOr(KernelEvents.BLOCKED_TIME, nanos)
                - event.numberOr(KernelEvents.IDLE_TIME, 0);
        return new Period(
                start,
                start + nanos,
                Objects.requireNonNullElse(onCpu, 0L),
                Objects.requireNonNullElse(runQueue, 0L),
                busy);
    }

    /** Those that overlap an interval. Inner kinds come first, and each kind is in order of time. */
    public List<Wait> waits(RecordedThread thread, Interval during) {
        return waits.getOrDefault(thread, List.of()).stream()
                .filter(during::overlaps)
                .sorted(Comparator.comparing((Wait wait) -> wait.activity.kind())
                        .thenComparing(Interval.BY_START))
                .toList();
    }

    /** Those that overlap an interval, in no particular order. */
    public List<Period> periods(RecordedThread thread, Interval during) {
        return periods.getOrDefault(thread, List.of()).stream()
                .filter(during::overlaps)
                .toList();
    }

    /** Of the chosen threads other than the agent's, in no particular order. */
    public Stream<Period> periods(Predicate<RecordedThread> chosen) {
        return periods.entrySet().stream()
                .filter(thread -> !thread.getKey().belongsToAgent() && chosen.test(thread.getKey()))
                .flatMap(thread -> thread.getValue().stream());
    }
}
