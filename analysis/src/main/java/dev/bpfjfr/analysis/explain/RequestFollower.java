package dev.bpfjfr.analysis.explain;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.explain.Follower.Path;
import dev.bpfjfr.analysis.explain.Placement.Piece;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.analysis.interval.IntervalSet;
import dev.bpfjfr.analysis.model.Activity;
import dev.bpfjfr.analysis.model.RecordingModel;
import dev.bpfjfr.analysis.model.RequestSpan;
import dev.bpfjfr.analysis.model.ThreadIntervals;
import dev.bpfjfr.protocol.catalog.CauseId;
import dev.bpfjfr.protocol.catalog.WaitTotal;
import java.util.List;

/** Takes a {@link Follower} through the spans of a request, and from its waits into its own tasks. */
final class RequestFollower {
    private final Follower follower;
    private final RecordingModel model;
    private final Wakers wakers;
    private final Occurrence event;
    private final CriticalPath criticalPath;

    RequestFollower(Follower follower, RecordingModel model, Wakers wakers, Occurrence event) {
        this.follower = follower;
        this.model = model;
        this.wakers = wakers;
        this.event = event;
        criticalPath = new CriticalPath(event.spans());
    }

    /** Adds the server's turns, their time in its queue, and the gaps between them. Returns how much is unknown. */
    long addRequest(PartTree tree) {
        IntervalSet uncovered = new IntervalSet(event);
        List<RequestSpan> turns = event.spans().stream()
                .filter(span -> !span.isTask())
                .sorted(Interval.BY_START)
                .toList();
        long unknown = 0;
        for (RequestSpan turn : turns) {
            for (Interval time : turn.thread() == null ? List.<Interval>of() : uncovered.take(turn)) {
                unknown += addSpan(tree, turn, time, Path.START);
            }
        }
        for (RequestSpan turn : turns) {
            uncovered.take(turn.inQueue()).forEach(time -> addQueue(tree, turn, time, Path.START));
        }
        for (RequestSpan turn : turns.subList(Math.min(1, turns.size()), turns.size())) {
            RecordedThread resumer = turn.from() != null ? turn.from() : turn.thread();
            for (Interval gap : uncovered.take(new Interval.Span(event.start(), turn.start()))) {
                PartTree part = tree.add(new Activity.Pending(CauseId.THREAD, null), gap.nanos(), 1);
                if (resumer != null) {
                    // No thread waits here, so any may be followed.
                    Path path = Path.START.through(RecordedThread.ofVm(event, null), 1, false);
                    followTasks(part, withoutServersThread(criticalPath.endedBy(resumer, gap)), List.of(gap), path);
                }
            }
        }
        return unknown + uncovered.nanos();
    }

    /** Until it resumed the request, one of the server's own threads was idle or serving others. */
    private CriticalPath.Chain withoutServersThread(CriticalPath.Chain chain) {
        RecordedThread before = chain.before();
        return before != null
                        && before.pool().equals(requireNonNull(event.thread()).pool())
                ? new CriticalPath.Chain(chain.steps(), null, chain.rest())
                : chain;
    }

    /** A span's totals are for all of it, and are scaled to a part. */
    private long addSpan(PartTree tree, RequestSpan span, Interval time, Path path) {
        RecordedThread thread = requireNonNull(span.thread());
        Placement placement = new Placement(model, thread, time, null);
        List<WaitTotal> totals = span.waits().get();
        Remainder remainder = null;
        if (totals != null) {
            remainder = time.nanos() == span.nanos()
                    ? Remainder.of(placement, span, totals)
                    : Remainder.of(new Placement(model, thread, span, null), span, totals)
                            .scaledTo(placement.uncovered.nanos());
        }
        return follower.add(tree, thread, time, placement, remainder, path);
    }

    /** On virtual threads, the queue is mostly the wait for a carrier. */
    private void addQueue(PartTree tree, RequestSpan span, Interval time, Path path) {
        RecordedThread thread = span.thread();
        long left = time.nanos();
        boolean isVirtual = thread != null && thread.isVirtual();
        if (thread != null && isVirtual) {
            for (Piece piece : new Placement(model, thread, time, null).pieces) {
                if (piece.activity().cause().equals(CauseId.CARRIER)) {
                    follower.addPiece(tree, thread, piece, 0, path);
                    left -= piece.nanos();
                }
            }
        }
        String pool = span.isTask() && thread != null && !isVirtual ? thread.poolName() : null;
        Activity queue = new Activity.Pending(span.isTask() ? CauseId.EXECUTOR_QUEUE : CauseId.ACCEPT_QUEUE, pool);
        tree.add(queue, left, left > 0 ? 1 : 0);
        if (left == time.nanos()) {
            // It is shown on the thread that took the work in the end.
            follower.addStep(thread, time, queue);
        }
    }

    /** For a wait that the JVM recorded. One that a task of the request ended leads to that task alone. */
    void followWait(PartTree part, RecordedThread thread, Piece piece, ThreadIntervals.Wait wait, Path path) {
        List<Wakers.Turn> turns = wakers.turns(thread, wait);
        turns.forEach(turn -> followWaker(part, thread, piece, turn, path));
        if (turns.isEmpty() && wait.isOnFuture() && criticalPath.includes(thread, wait)) {
            CriticalPath.Chain chain = PartPhrases.timedOut(piece.activity())
                    ? criticalPath.timedOut(wait)
                    : criticalPath.endedByUnknown(wait);
            followTasks(part, chain, piece.times(), path);
        }
    }

    void followWaker(PartTree part, RecordedThread waiter, Piece piece, Wakers.Turn turn, Path path) {
        part.endedAt(turn.thread(), model.sampledWaits().wakerStack(turn.thread(), waiter, turn.end()));
        if (piece.activity().cause().equals(CauseId.THREAD) && criticalPath.includes(waiter, turn)) {
            followTasks(part, criticalPath.endedBy(turn.thread(), turn), piece.times(), path);
        } else {
            follower.follow(
                    part,
                    turn.thread(),
                    piece.times().stream().map(turn::clippedTo).toList(),
                    path);
        }
    }

    private void followTasks(PartTree wait, CriticalPath.Chain chain, List<Interval> times, Path path) {
        for (CriticalPath.Step step : chain.steps()) {
            RequestSpan task = step.task();
            RecordedThread worker = task.thread();
            for (Interval time : times.stream().map(step::clippedTo).toList()) {
                Interval queued = time.clippedTo(task.inQueue());
                Interval ran = time.clippedTo(task);
                if (queued.nanos() > 0) {
                    addQueue(wait, task, queued, path);
                }
                if (worker != null) {
                    wait.awaited(worker, time.nanos());
                }
                if (worker != null && ran.nanos() > 0 && follower.takeWindow(worker, path)) {
                    addSpan(wait, task, ran, new Path(path.waiters(), path.depth(), false));
                }
            }
        }
        if (chain.before() != null) {
            follower.follow(
                    wait,
                    chain.before(),
                    times.stream().map(chain.rest()::clippedTo).toList(),
                    path);
        }
    }
}
