package dev.bpfjfr.analysis.explain;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.explain.Part.Location.Of;
import dev.bpfjfr.analysis.explain.Placement.Piece;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.analysis.interval.IntervalSet;
import dev.bpfjfr.analysis.model.Activity;
import dev.bpfjfr.analysis.model.ContainerCounters;
import dev.bpfjfr.analysis.model.ListedWaits.Listed;
import dev.bpfjfr.analysis.model.Pauses;
import dev.bpfjfr.analysis.model.RecordingModel;
import dev.bpfjfr.analysis.model.Stall;
import dev.bpfjfr.analysis.model.ThreadIntervals;
import dev.bpfjfr.analysis.model.VirtualThreads;
import dev.bpfjfr.protocol.catalog.CauseId;
import dev.bpfjfr.protocol.catalog.FeatureNames;
import dev.bpfjfr.protocol.catalog.VirtualEvents;
import dev.bpfjfr.protocol.catalog.WaitKind;
import dev.bpfjfr.protocol.catalog.WaitTotal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Adds up what a thread did in a window, and follows each of its waits into the thread that it waited for. */
final class Follower {
    static final int MAX_DEPTH = 5;

    /** For one event. Waits beyond this many windows of other threads are not followed. */
    private static final int MAX_WINDOWS = 5000;

    /** For threads that hand a lock on, which add no depth. */
    private static final int MAX_CHAIN = 200;

    private static final Pattern GC_WORKER = Pattern.compile("(GC Thread|\\w+Worker\\w*)#");

    /**
     * How the walk got to a thread.
     *
     * @param waiters the threads that wait for it, directly or not. A wait for one of them would be a cycle
     * @param forLock whether the nearest of them may be waiting for a lock
     */
    record Path(List<RecordedThread> waiters, int depth, boolean forLock) {
        static final Path START = new Path(List.of(), 0, false);

        RecordedThread nearest() {
            return waiters.get(waiters.size() - 1);
        }

        Path through(RecordedThread waiter, int moreDepth, boolean lock) {
            return new Path(Stream.concat(waiters.stream(), Stream.of(waiter)).toList(), depth + moreDepth, lock);
        }
    }

    private final RecordingModel model;
    private final Wakers wakers;
    private final Estimator estimator;
    private final Locator locator;
    private final Occurrence event;
    private final RequestFollower request;
    private final @Nullable Consumer<Step> steps;
    private int windows;

    Follower(
            RecordingModel model,
            Wakers wakers,
            Estimator estimator,
            Locator locator,
            Occurrence event,
            @Nullable Consumer<Step> steps) {
        this.steps = steps;
        this.model = model;
        this.estimator = estimator;
        this.locator = locator;
        this.event = event;
        this.wakers = wakers;
        request = new RequestFollower(this, model, wakers, event);
    }

    /** Returns how much of the event neither a single wait nor the totals account for. */
    long addEvent(PartTree tree, RecordedThread thread, Placement placement) {
        List<WaitTotal> totals = event.waits();
        return add(
                tree,
                thread,
                event,
                placement,
                totals == null ? null : Remainder.of(placement, event, totals),
                Path.START);
    }

    /** Likewise, for an event that has spans. */
    long addRequest(PartTree tree) {
        return request.addRequest(tree);
    }

    /** @param remainder null unless the window has totals of its own */
    long add(
            PartTree tree,
            RecordedThread thread,
            Interval window,
            Placement placement,
            @Nullable Remainder remainder,
            Path path) {
        addStep(thread, window, null);
        long toGiveUp = remainder == null ? 0 : remainder.fromEnclosing();
        for (Piece piece : placement.pieces) {
            long givenUp = piece.encloses() ? Math.min(toGiveUp, piece.nanos()) : 0;
            toGiveUp -= givenUp;
            addPiece(tree, thread, piece, givenUp, path);
        }
        if (remainder != null) {
            addUnplaced(
                    tree,
                    thread,
                    window,
                    placement,
                    new Estimator.Estimate(remainder.waits(), remainder.onCpuNanos(), 0, 0),
                    true,
                    path);
            return 0;
        } else if (!(model.waitTotals().has(thread) || model.virtualThreads().has(thread))
                || !(model.coverage().ranThrough(FeatureNames.STALLS, window)
                        || model.coverage().isSampled(window))) {
            return placement.uncovered.nanos();
        }
        Estimator.Estimate estimate = estimator.estimate(thread, window, placement.uncovered);
        addUnplaced(tree, thread, window, placement, estimate, false, path);
        return estimate.unknownNanos();
    }

    private void addUnplaced(
            PartTree tree,
            RecordedThread thread,
            Interval window,
            Placement placement,
            Estimator.Estimate rest,
            boolean isExact,
            Path path) {
        for (WaitTotal total : withThrottling(rest.waits(), window, placement.uncovered)) {
            Activity activity = Activity.of(total);
            // Samples find only some sleeps, but the kernel counts those on sockets.
            long count = total.estimated() && !activity.cause().equals(CauseId.SOCKET) ? 0 : total.count();
            PartTree part = tree.add(activity, total.nanos(), count)
                    .estimated(isExact && !total.estimated() ? 0 : total.nanos());
            if (thread.isVirtual()) {
                part.shownBy(event.type());
            }
            locateBySimilar(part, activity, thread, window, path);
            if (total.kind().syscall() != null
                    && !Placement.isOnFutex(activity.cause())
                    && !part.isLocated()
                    && 2 * total.nanos() > placement.uncovered.nanos()) {
                part.locate(locator.sampledBetweenWaits(thread, window, placement.uncovered), Of.SIMILAR_WAITS, 0);
            }
        }
        PartTree onCpu =
                tree.add(new Activity.Running(null), rest.onCpuNanos(), 0).estimated(rest.uncertainNanos());
        locator.addMethods(onCpu, rest.onCpuNanos(), thread, window);
    }

    /** A thread's own totals count throttling as time in the run queue. Its cgroup's counters tell the two apart. */
    private List<WaitTotal> withThrottling(List<WaitTotal> waits, Interval window, IntervalSet uncovered) {
        List<ContainerCounters.Throttle> throttles = model.counters().throttles(window);
        if (throttles.isEmpty()) {
            return waits;
        }
        WaitKind kind = new WaitKind(CauseId.THROTTLE, throttles.get(0).cgroup(), null, null, false, false);
        long left = uncovered.within(window).stream()
                .mapToLong(model.counters()::throttledNanos)
                .sum();
        List<WaitTotal> split = new ArrayList<>();
        for (WaitTotal total : waits) {
            long nanos = total.kind().equals(WaitKind.QUEUED) ? Math.min(left, total.nanos()) : 0;
            left -= nanos;
            split.add(
                    new WaitTotal(total.kind(), total.count(), total.nanos() - nanos, total.estimated() || nanos > 0));
            split.add(new WaitTotal(kind, 0, nanos, true));
        }
        return split;
    }

    private void locateBySimilar(PartTree part, Activity activity, RecordedThread thread, Interval time, Path path) {
        if (!part.isLocated()) {
            part.locate(
                    locator.ofSimilarWaits(
                            activity, thread, time.middle(), path.waiters.isEmpty() ? event.stack() : null),
                    Of.SIMILAR_WAITS,
                    0);
        }
    }

    void addPiece(PartTree tree, RecordedThread thread, Piece piece, long givenUp, Path path) {
        if (steps != null) {
            Step.addAll(model, thread, piece, steps);
        }
        if (path.forLock && handsOn(thread, piece, path)) {
            // A wait that is too short for the JVM to record. Most likely it is a convoy on the same lock.
            tree.awaited(thread, -piece.nanos());
            follow(
                    tree,
                    requireNonNull(((Listed) piece.origin()).waker()),
                    piece.times(),
                    path.through(thread, 0, true));
            return;
        }
        PartTree part = tree.add(piece.activity(), piece.nanos() - givenUp, 0)
                .count(piece.origin(), piece.count())
                .awake(Math.max(0, piece.awakeNanos() - givenUp));
        if (thread.isVirtual()
                && (piece.origin() instanceof Listed
                        || (piece.origin() instanceof ThreadIntervals.Wait wait && wait.isListed()))) {
            part.shownBy(VirtualEvents.LIST.name());
        }
        if (piece.origin() instanceof Listed wait && wait.kind().cause().equals(CauseId.CARRIER)) {
            piece.times()
                    .forEach(time ->
                            followCarrier(part, requireNonNull(wait.waker()), time, path.through(thread, 1, false)));
        } else if (piece.origin() instanceof Listed wait) {
            part.locate(locator.sampledIn(thread, wait), Of.PART, wait.nanos());
            // A short wait for the thread of another request is most likely for the lock that the long ones are for.
            boolean forLock = wait.kind().cause().equals(CauseId.THREAD)
                    && wait.waker() != null
                    && model.requests().areServedByBoth(thread, wait.waker());
            locateBySimilar(part, forLock ? Locator.LOCK_WAIT : piece.activity(), thread, wait, path);
            if (wait.waker() != null) {
                request.followWaker(
                        part,
                        thread,
                        piece,
                        new Wakers.Turn(wait.waker(), wait.start(), wait.end()),
                        path.through(thread, 1, true));
            }
        } else if (piece.origin() instanceof Stall stall) {
            part.describe(stall.activity(), piece.count() > 0 ? piece.nanos() : stall.overlap(event))
                    .estimated(stall.details().estimated() ? piece.nanos() : 0)
                    .locate(stall.javaStack(), Of.PART, stall.nanos());
        } else if (piece.origin() instanceof ThreadIntervals.Wait wait) {
            part.locate(wait.stack(), Of.PART, wait.nanos());
            if (wait.isListed()) {
                locateBySimilar(part, wait.activity(), thread, wait, path);
            }
            request.followWait(
                    part,
                    thread,
                    piece,
                    wait,
                    path.through(thread, 1, piece.activity().cause().equals(CauseId.LOCK)));
        } else if (piece.origin() instanceof Pauses.Pause pause) {
            piece.times().forEach(time -> addStallsInPause(model, part, pause, new IntervalSet(time)));
        }
    }

    /** The carrier that took the thread in the end was running other virtual threads, or waiting for a CPU itself. */
    private void followCarrier(PartTree wait, RecordedThread carrier, Interval time, Path path) {
        IntervalSet uncovered = new IntervalSet(time);
        for (VirtualThreads.Mount mount : model.virtualThreads().mountsOn(carrier, time)) {
            follow(wait, mount.thread(), uncovered.take(mount), path);
        }
        for (Listed queued : model.listedWaits().during(carrier, time)) {
            long nanos = Placement.isRunnable(queued.kind().cause()) ? uncovered.remove(queued) : 0;
            wait.add(Activity.of(queued.kind()), nanos, nanos > 0 ? 1 : 0);
        }
        model.pauses().during(time).forEach(pause -> wait.add(pause.activity(), uncovered.remove(pause), 1));
    }

    /** The last holder may instead have been waiting for work, which says nothing of the lock. */
    private boolean handsOn(RecordedThread thread, Piece piece, Path path) {
        return piece.origin() instanceof Listed wait
                && wait.kind().cause().equals(CauseId.THREAD)
                && wait.waker() != null
                && mayFollow(wait.waker(), path)
                && (model.requests().has(thread)
                        ? model.requests().overlap(thread, wait)
                        : thread.pool().equals(wait.waker().pool()));
    }

    private boolean mayFollow(RecordedThread thread, Path path) {
        return !path.waiters.contains(thread)
                && path.waiters.size() < MAX_CHAIN
                && path.depth <= MAX_DEPTH
                && windows < MAX_WINDOWS
                && !thread.belongsToAgent();
    }

    /** Whether one more window of that thread may be added. If so, it counts against the limit. */
    boolean takeWindow(RecordedThread thread, Path path) {
        boolean may = mayFollow(thread, path);
        windows += may ? 1 : 0;
        return may;
    }

    void follow(PartTree wait, RecordedThread thread, List<Interval> times, Path path) {
        ThreadIntervals.Start start = model.threads().start(thread);
        for (Interval whole : times) {
            Interval time = wakers.sinceLastTask(
                    path.nearest(), thread, path.forLock ? wakers.sinceIdle(thread, whole) : whole);
            if (start != null && start.time() > time.start() && !path.forLock && mayFollow(thread, path)) {
                // Until a thread exists, as one that is started for a task, the wait is for the thread that starts it.
                long split = Math.min(start.time(), whole.end());
                follow(
                        wait,
                        start.parent(),
                        List.of(new Interval.Span(time.start(), split)),
                        path.through(thread, 0, false));
                time = new Interval.Span(split, whole.end());
            }
            if (time.nanos() > 0 && !path.waiters.contains(thread)) {
                wait.awaited(thread, time.nanos());
            }
            if (time.nanos() > 0 && takeWindow(thread, path)) {
                add(wait, thread, time, new Placement(model, thread, time, null), null, path);
            }
        }
    }

    /** Adds the stalls of the threads that a pause waited for, as far as they cover that time. Returns whether it had any. */
    static boolean addStallsInPause(RecordingModel model, PartTree tree, Interval pause, IntervalSet uncovered) {
        List<Stall> stalls = model.pauses().stallsIn(pause);
        for (Stall stall : stalls) {
            String name = stall.thread().name();
            long nanos = uncovered.remove(stall);
            long estimated = stall.details().estimated() ? nanos : 0;
            if (nanos > 0) {
                tree.add(new Activity.AwaitingThread(GC_WORKER.matcher(name).lookingAt() ? null : name), nanos, 1)
                        .estimated(estimated)
                        .add(stall.activity(), nanos, 1)
                        .estimated(estimated)
                        .describe(stall.activity(), nanos)
                        .awake((long) (nanos * stall.details().awakeShare()))
                        .locate(stall.javaStack(), Of.PART, stall.nanos());
            }
        }
        return !stalls.isEmpty();
    }

    void addStep(@Nullable RecordedThread thread, Interval time, @Nullable Activity activity) {
        if (steps != null && thread != null) {
            steps.accept(new Step(thread, time.start(), time.end(), activity, null, null));
        }
    }
}
