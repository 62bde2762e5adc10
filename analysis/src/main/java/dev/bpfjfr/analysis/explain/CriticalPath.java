package dev.bpfjfr.analysis.explain;

import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.analysis.model.RequestSpan;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds which of a request's tasks a wait was for: the one that ended it, then the one that queued that, and so on. Tasks
 * that ran beside these held nothing up, and are left out.
 */
final class CriticalPath {
    /** A task wakes its waiter just before it ends, and the two times come from different clocks. */
    private static final long TOLERANCE_NANOS = 1_000_000;

    /** A task, and the part of the wait that falls to it and its time in the queue. */
    record Step(RequestSpan task, long start, long end) implements Interval {}

    /** @param before the thread that the wait was for until the earliest step, if it is known */
    record Chain(List<Step> steps, @Nullable RecordedThread before, Interval rest) {}

    private final List<RequestSpan> spans;

    CriticalPath(List<RequestSpan> spans) {
        this.spans = spans;
    }

    /** Whether the thread was working for the request at that time. */
    boolean includes(RecordedThread thread, Interval time) {
        return spans.stream().anyMatch(span -> thread.equals(span.thread()) && span.overlaps(time));
    }

    /** For a wait that this thread ended. */
    Chain endedBy(RecordedThread waker, Interval wait) {
        return back(taskOn(waker, wait.end(), wait), waker, wait);
    }

    /** For a wait whose waker is not known. A task that ended with it is taken for that. */
    Chain endedByUnknown(Interval wait) {
        RequestSpan last = spans.stream()
                .filter(span ->
                        span.isTask() && span.thread() != null && Math.abs(span.end() - wait.end()) <= TOLERANCE_NANOS)
                .max(Comparator.comparingLong(RequestSpan::end))
                .orElse(null);
        return back(last, null, wait);
    }

    /** For a wait on a future that timed out. If exactly one task was unfinished, that is shown. */
    Chain timedOut(Interval wait) {
        List<RequestSpan> unfinished = spans.stream()
                .filter(span -> span.isTask() && span.queued() < wait.end() && span.end() >= wait.end())
                .toList();
        Chain chain = back(unfinished.size() == 1 ? unfinished.get(0) : null, null, wait);
        return new Chain(chain.steps, null, chain.rest);
    }

    private Chain back(@Nullable RequestSpan last, @Nullable RecordedThread waker, Interval wait) {
        List<Step> steps = new ArrayList<>();
        RecordedThread before = waker;
        long until = wait.end();
        for (RequestSpan task = last; task != null && task.queued() < until; ) {
            long from = Math.max(wait.start(), task.queued());
            steps.add(new Step(task, from, until));
            until = from;
            before = task.from();
            task = before == null || until == wait.start() ? null : taskOn(before, until, wait);
        }
        return new Chain(steps, before, new Interval.Span(wait.start(), until));
    }

    private @Nullable RequestSpan taskOn(RecordedThread thread, long instant, Interval wait) {
        return spans.stream()
                .filter(span -> span.isTask() && thread.equals(span.thread()) && span.end() > wait.start())
                .filter(span -> span.start() <= instant && instant <= span.end() + TOLERANCE_NANOS)
                .max(Interval.BY_START)
                .orElse(null);
    }
}
