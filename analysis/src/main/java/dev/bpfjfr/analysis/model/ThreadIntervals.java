package dev.bpfjfr.analysis.model;

import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.event.EventSink;
import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.protocol.catalog.CauseId;
import dev.bpfjfr.protocol.catalog.KernelEvents;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Each thread's waits, as the JVM recorded them, and its periods of {@code kernel.ThreadSummary}. */
public final class ThreadIntervals implements EventSink {
    private static final Pattern FUTURE = Pattern.compile("Future|ForkJoinTask");

    /**
     * @param address of the monitor, or of what the thread parked on, which a GC may move; 0 if there is none
     * @param releaser the last owner of the monitor, or the thread that notified it
     * @param isListed whether it is from the list of virtual threads, and no event of the JVM's
     */
    public record Wait(
            Activity.Waiting activity,
            long start,
            long end,
            @Nullable String stack,
            long address,
            @Nullable RecordedThread releaser,
            boolean isListed)
            implements Interval {
        public boolean isOnFuture() {
            return activity.kind() == JvmWait.PARK
                    && FUTURE.matcher(String.valueOf(activity.subject())).find();
        }

        /** Whether only a holder can end it. A semaphore or a condition may as well be signalled by a producer. */
        public boolean isForExclusiveLock() {
            return activity.cause().equals(CauseId.LOCK)
                    && activity.subject() != null
                    && !activity.subject().contains("Semaphore");
        }

        /** Whether both were for one lock, or for one pool or queue. */
        public boolean hasSameObjectAs(Wait other) {
            boolean mayHaveMoved = activity.kind() == JvmWait.PARK && stack != null && stack.equals(other.stack);
            // A virtual thread's monitor is not known. A holder that waited for one most likely waited for the same.
            boolean areUnnamedMonitors = activity.kind() == JvmWait.MONITOR_ENTER && address == 0 && other.address == 0;
            return activity.kind() == other.activity.kind()
                    && Objects.equals(activity.subject(), other.activity.subject())
                    && (mayHaveMoved || areUnnamedMonitors || (address != 0 && address == other.address));
        }
    }

    /** @param busyNanos how much of it can have gone to anything but waiting for work */
    public record Period(long start, long end, long onCpuNanos, long runQueueNanos, long busyNanos)
            implements Interval {}

    /** When a thread was started, and by which. */
    public record Start(long time, RecordedThread parent) {}

    private final Map<RecordedThread, Start> starts = new HashMap<>();
    private final ByThread<Wait> waits = new ByThread<>();
    private final ByThread<Period> periods = new ByThread<>();
    private final Map<Activity.Waiting, Activity.Waiting> activities = new HashMap<>();

    ThreadIntervals() {}

    @Override
    public Consumer<Event> forType(String type) {
        JvmWait kind = JvmWait.ofType(type);
        if (kind != null) {
            String releaser = kind == JvmWait.MONITOR_WAIT ? "notifier" : "previousOwner";
            return addTo(
                    waits,
                    event -> new Wait(
                            activities.computeIfAbsent(kind.activityOf(event), first -> first),
                            event.start(),
                            event.end(),
                            event.stack(),
                            event.numberOr("address", 0),
                            event.flag("timedOut") ? null : event.thread(releaser),
                            false));
        } else if (type.equals("jdk.ThreadStart")) {
            return this::addStart;
        }
        return type.equals(KernelEvents.THREAD_SUMMARY.name()) ? addTo(periods, ThreadIntervals::period) : IGNORE;
    }

    private void addStart(Event event) {
        RecordedThread thread = event.thread("thread");
        RecordedThread parent = event.thread("parentThread");
        if (thread != null && parent != null) {
            starts.put(thread, new Start(event.start(), parent));
        }
    }

    /** Before any is searched for. */
    void add(RecordedThread thread, Wait wait) {
        waits.add(thread, wait);
    }

    public @Nullable Start start(RecordedThread thread) {
        return starts.get(thread);
    }

    private static <T extends Interval> Consumer<Event> addTo(ByThread<T> byThread, Function<Event, T> read) {
        return event -> {
            RecordedThread thread = event.thread();
            if (thread != null) {
                byThread.add(thread, read.apply(event));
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
        List<Wait> found = waits.during(thread, during);
        found.sort(Comparator.comparing((Wait wait) -> wait.activity.kind()).thenComparing(Interval.BY_START));
        return found;
    }

    /** In no particular order. */
    public Map<RecordedThread, List<Wait>> waits() {
        return waits.all();
    }

    /** Those that overlap an interval. */
    public List<Period> periods(RecordedThread thread, Interval during) {
        return periods.during(thread, during);
    }

    /** Of the threads whose names differ only in digits and that together ran longest, the one that ran longest. */
    public Optional<RecordedThread> busiestOfPools(Interval during) {
        Map<RecordedThread, Long> ran = new HashMap<>();
        Map<String, Long> poolsRan = new HashMap<>();
        for (RecordedThread thread : periods.all().keySet()) {
            for (Period period : periods(thread, during)) {
                long nanos = (long)
                        ((double) period.onCpuNanos * period.clippedTo(during).nanos() / Math.max(1, period.nanos()));
                ran.merge(thread, nanos, Long::sum);
                poolsRan.merge(thread.pool(), nanos, Long::sum);
            }
        }
        return ran.keySet().stream()
                .filter(thread -> ran.getOrDefault(thread, 0L) > 0)
                .max(Comparator.comparing((RecordedThread thread) -> poolsRan.getOrDefault(thread.pool(), 0L))
                        .thenComparing(thread -> ran.getOrDefault(thread, 0L))
                        .thenComparing(RecordedThread::name));
    }

    /** In no particular order. */
    public Map<RecordedThread, List<Period>> periods() {
        return periods.all();
    }
}
