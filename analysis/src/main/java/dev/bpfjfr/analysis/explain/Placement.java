package dev.bpfjfr.analysis.explain;

import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.analysis.interval.IntervalSet;
import dev.bpfjfr.analysis.model.Activity;
import dev.bpfjfr.analysis.model.JvmWait;
import dev.bpfjfr.analysis.model.ListedWaits.Listed;
import dev.bpfjfr.analysis.model.Pauses;
import dev.bpfjfr.analysis.model.RecordingModel;
import dev.bpfjfr.analysis.model.Stall;
import dev.bpfjfr.analysis.model.ThreadIntervals;
import dev.bpfjfr.protocol.catalog.CauseId;
import dev.bpfjfr.protocol.catalog.FeatureNames;
import dev.bpfjfr.protocol.catalog.StallCause;
import dev.bpfjfr.protocol.catalog.WaitKind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What one thread is known to have done at each instant of a window. An instant that several intervals cover goes to the
 * first of: a reclaim or a stop, a listed wait that is not on a futex, a stall, a wait that the JVM recorded, a pause of
 * the JVM, a listed wait on a futex, a wait for work.
 */
final class Placement {
    /**
     * The time that one wait, stall or pause got.
     *
     * @param activity what it is added up under
     * @param origin a listed wait, a stall, one of the JVM's waits, or a pause
     * @param count 0 if listed waits inside it count instead
     * @param awakeNanos how much of it the thread is known to have been running
     * @param encloses whether it is a system call or a series of them, in which the thread slept only at times
     */
    record Piece(
            Activity activity, Interval origin, List<Interval> times, int count, long awakeNanos, boolean encloses) {
        long nanos() {
            return Interval.totalNanos(times);
        }
    }

    /** With all waits from this length on listed, what is left of a system call was spent running. */
    private static final long NEGLIGIBLE_WAIT_NANOS = 100_000;

    private static final long RESUMING_NANOS = 20_000_000;

    final List<Piece> pieces = new ArrayList<>();
    final IntervalSet uncovered;
    final List<Listed> listed;
    private final RecordingModel model;
    private final Interval window;

    /** @param ownType an event does not explain itself */
    Placement(RecordingModel model, RecordedThread thread, Interval window, @Nullable String ownType) {
        this.model = model;
        this.window = window;
        uncovered = new IntervalSet(window);
        listed = model.listedWaits().during(thread, window);
        List<Stall> stalls = model.stalls(thread, window);
        stalls.sort(Comparator.comparingLong(Stall::nanos).reversed());
        boolean hasTotals =
                model.waitTotals().has(thread) || model.virtualThreads().has(thread);

        for (Stall stall : stalls) {
            if (coversItsWaits(stall)) {
                add(stall.activity(), stall, 1);
            }
        }
        // The threads that wake a virtual one for a socket or a timeout are paused too, so nothing shows when it was
        // due.
        for (Listed wait : model.virtualThreads().waits(thread, window)) {
            if (wait.kind().cause().equals(CauseId.SOCKET)
                    || wait.kind().cause().equals(CauseId.SLEEP)
                    || wait.kind().timedOut()) {
                addPausesAtEnd(wait);
            }
        }
        for (Listed wait : listed) {
            if (!isOnFutex(wait.kind().cause())) {
                addListed(wait, thread);
            }
        }
        for (Stall stall : stalls) {
            if (!coversItsWaits(stall) && !stall.idle()) {
                addStall(stall, stalls, hasTotals);
            }
        }
        for (ThreadIntervals.Wait wait : model.threads().waits(thread, window)) {
            if (!wait.activity().source().equals(ownType)) {
                addJvmWait(wait, thread, stalls, hasTotals);
            }
        }
        if (thread.javaId() > 0) {
            model.pauses().during(window).forEach(pause -> add(pause.activity(), pause, 1));
        }
        addListedOnFutexes();
        for (Stall stall : stalls) {
            if (stall.idle()) {
                addStall(stall, stalls, hasTotals);
            }
        }
    }

    /** A virtual thread's parks count too. */
    static boolean isOnFutex(CauseId cause) {
        return cause.equals(CauseId.THREAD) || cause.equals(CauseId.LOCK) || cause.equals(CauseId.SLEEP);
    }

    private static boolean isUnnamed(WaitKind kind) {
        return WaitKind.OTHER.equals(kind.target());
    }

    private static boolean coversItsWaits(Stall stall) {
        return stall.cause() == StallCause.RECLAIM || stall.cause() == StallCause.STOPPED;
    }

    void add(Activity activity, Interval origin, int count) {
        add(activity, origin, origin, count);
    }

    private void add(Activity activity, Interval origin, Interval part, int count) {
        List<Interval> times = uncovered.take(part);
        if (!times.isEmpty()) {
            pieces.add(new Piece(activity, origin, times, count, 0, false));
        }
    }

    /** A stall has its target even if the totals had no room for it. */
    private void addListed(Listed wait, RecordedThread thread) {
        if (wait.kind().cause().equals(CauseId.CARRIER)) {
            add(new Activity.Pending(CauseId.CARRIER, null, model.listedWaits().isPinned(wait)), wait, 1);
            return;
        }
        WaitKind kind = !isUnnamed(wait.kind())
                ? wait.kind()
                : model.stalls(thread, wait).stream()
                        .filter(stall -> stall.contains(wait.middle())
                                && stall.activity().cause().equals(wait.kind().cause()))
                        .map(Stall::kind)
                        .findFirst()
                        .orElse(wait.kind());
        add(Activity.of(kind), wait, wait.continues() && wait.start() > window.start() ? 0 : 1);
    }

    private void addStall(Stall stall, List<Stall> all, boolean hasTotals) {
        WaitKind inside = mainKindInside(
                stall, cause -> isRunnable(cause) == isRunnable(stall.activity().cause()));
        Activity activity = inside != null || hasTotals
                ? Activity.Stalled.of(inside == null || isUnnamed(inside) ? stall.kind() : inside)
                : likeItsSiblings(stall, all);
        List<Interval> times = uncovered.take(stall);
        long nanos = Interval.totalNanos(times);
        double awake = stall.details().awakeShare();
        if (nanos > 0 || inside != null) {
            long awakeNanos = Math.min(nanos, (long) (awake * (inside == null ? nanos : stall.overlap(window))));
            pieces.add(new Piece(activity, stall, times, inside == null ? 1 : 0, awakeNanos, awake > 0));
        }
    }

    /** In a recording of format 1 only the kernel stack tells a file from a socket, and a stall can lack it. */
    private static Activity likeItsSiblings(Stall stall, List<Stall> all) {
        Activity.Stalled own = stall.activity();
        return stall.kernelStack() != null || !own.cause().equals(CauseId.UNKNOWN)
                ? own
                : all.stream()
                        .filter(other -> other.kernelStack() != null && other.cause() == stall.cause())
                        .map(Stall::activity)
                        .filter(other -> Objects.equals(other.subject(), own.subject())
                                && Objects.equals(other.syscall(), own.syscall())
                                && other.idle() == own.idle())
                        .findFirst()
                        .orElse(own);
    }

    static boolean isRunnable(CauseId cause) {
        return cause.equals(CauseId.RUN_QUEUE) || cause.equals(CauseId.THROTTLE) || cause.equals(CauseId.CARRIER);
    }

    private void addJvmWait(ThreadIntervals.Wait wait, RecordedThread thread, List<Stall> stalls, boolean hasTotals) {
        boolean isForThread =
                wait.activity().kind().isAsleepThroughout() && wait.activity().kind() != JvmWait.SLEEP;
        if (!isForThread
                && (model.coverage().isSampled(wait) || !model.coverage().ranThrough(FeatureNames.STALLS, wait))) {
            addPausesAtEnd(wait);
        }
        if (wait.activity().kind().isAsleepThroughout()) {
            Activity.Waiting activity = Wakers.activityOf(model, thread, wait);
            // The sleep that timed out is then another one than that for the pause.
            if ((activity.timedOut() || activity.cause().equals(CauseId.SLEEP))
                    && mainKindInside(wait, CauseId.SLEEP::equals) != null) {
                addPausesInCall(wait);
            }
            add(activity, wait, 1);
            return;
        }
        addPausesInCall(wait);
        // The kernel knows the whole path and the peer's address, and may know that this "file" is a pipe.
        WaitKind inside = mainKindInside(wait, cause -> !isRunnable(cause) && !isOnFutex(cause));
        if (inside == null && hasTotals) {
            inside = stalls.stream()
                    .filter(stall -> stall.cause() == StallCause.BLOCKED && wait.contains(stall.middle()))
                    .map(Stall::kind)
                    .findFirst()
                    .orElse(null);
        }
        List<Interval> times = uncovered.take(wait);
        // A read from an accepted connection is idle, and so in a list that may start at a greater length.
        boolean allListed = hasTotals
                && (inside != null || !thread.isVirtual())
                && (inside != null || !wait.activity().cause().equals(CauseId.SOCKET))
                && model.listedWaits().shortestNanos(wait) <= NEGLIGIBLE_WAIT_NANOS;
        if (!times.isEmpty() || inside != null) {
            pieces.add(new Piece(
                    inside == null ? wait.activity() : Activity.Stalled.of(inside),
                    wait,
                    times,
                    inside == null ? 1 : 0,
                    allListed ? Interval.totalNanos(times) : 0,
                    true));
        }
    }

    /** A wait cannot end during a pause. If it does right after one, it has most likely waited for that. */
    private void addPausesAtEnd(Interval wait) {
        for (Pauses.Pause pause : model.pauses().during(wait)) {
            if (wait.end() - pause.end() < Math.min(RESUMING_NANOS, pause.nanos())) {
                add(pause.activity(), pause, pause.clippedTo(wait), 1);
            }
        }
    }

    /** A call that returns to Java during a pause sleeps on a futex until that is over, and the JVM's event includes this. */
    private void addPausesInCall(Interval call) {
        for (Pauses.Pause pause : model.pauses().during(call)) {
            for (Listed sleep : listedAround(pause)) {
                if (sleep.kind().cause().equals(CauseId.THREAD)) {
                    add(pause.activity(), pause, sleep.clippedTo(pause).clippedTo(call), 1);
                }
            }
        }
    }

    /** The kind that most of the listed time inside an event has, of those causes. */
    private @Nullable WaitKind mainKindInside(Interval event, Predicate<CauseId> causes) {
        Map<WaitKind, Long> nanos = new LinkedHashMap<>();
        for (Listed wait : listedAround(event)) {
            if (causes.test(wait.kind().cause()) && 2 * wait.overlap(event) > Math.min(wait.nanos(), event.nanos())) {
                nanos.merge(wait.kind(), wait.overlap(event), Long::sum);
            }
        }
        Map.Entry<WaitKind, Long> most = PartTree.largest(nanos);
        return most == null ? null : most.getKey();
    }

    /** Those that begin in that time, and the last before it. */
    private List<Listed> listedAround(Interval time) {
        int near = Collections.binarySearch(listed, new Interval.Span(time.start(), time.start()), Interval.BY_START);
        int from = Math.max(0, (near < 0 ? -near - 1 : near) - 1);
        int to = from;
        while (to < listed.size() && listed.get(to).start() < time.end()) {
            to++;
        }
        return listed.subList(from, to);
    }

    /** A thread that waits for a monitor wakes itself at times. Those sleeps belong to the wait that follows them. */
    private void addListedOnFutexes() {
        Listed next = null;
        for (int i = listed.size() - 1; i >= 0; i--) {
            Listed wait = listed.get(i);
            if (isOnFutex(wait.kind().cause())) {
                boolean joins = next != null && next.continues() && next.waker() != null && Wakers.isRecheck(wait);
                next = next != null && joins
                        ? new Listed(wait.start(), wait.end(), next.kind(), next.waker(), wait.continues())
                        : wait;
                add(Activity.of(next.kind()), next, joins ? 0 : 1);
            }
        }
    }
}
