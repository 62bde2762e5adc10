package dev.bpfjfr.analysis.explain;

import static dev.bpfjfr.analysis.event.PlainEvent.MS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.analysis.model.RequestSpan;
import java.util.List;
import org.junit.jupiter.api.Test;

class CriticalPathTest {
    private static final RecordedThread HANDLER = RecordedThread.ofJava(1, "handler", false);
    private static final RecordedThread FIRST = RecordedThread.ofJava(2, "first", false);
    private static final RecordedThread SECOND = RecordedThread.ofJava(3, "second", false);
    private static final Interval WAIT = new Interval.Span(10 * MS, 300 * MS);

    private static RequestSpan task(RecordedThread from, long queued, RecordedThread thread, long start, long end) {
        return new RequestSpan(true, queued * MS, from, thread, start * MS, end * MS, null);
    }

    private static List<String> steps(CriticalPath.Chain chain) {
        return chain.steps().stream()
                .map(step -> step.task().thread() + " " + step.start() / MS + "-" + step.end() / MS)
                .toList();
    }

    @Test
    void ofParallelTasksOnlyTheLastCounts() {
        CriticalPath path =
                new CriticalPath(List.of(task(HANDLER, 5, FIRST, 6, 290), task(HANDLER, 5, SECOND, 100, 301)));

        assertThat(steps(path.endedBy(SECOND, WAIT))).containsExactly("second 10-300");
        assertThat(steps(path.endedByUnknown(WAIT))).containsExactly("second 10-300");
    }

    @Test
    void aChainOfTasksSharesTheWait() {
        CriticalPath path =
                new CriticalPath(List.of(task(HANDLER, 5, FIRST, 6, 121), task(FIRST, 120, SECOND, 200, 301)));

        assertThat(steps(path.endedBy(SECOND, WAIT))).containsExactly("second 120-300", "first 10-120");
    }

    @Test
    void aWorkerThatHasMovedOnIsFollowedAsAnyOtherWaker() {
        CriticalPath path = new CriticalPath(List.of(task(HANDLER, 5, FIRST, 6, 100)));

        assertThat(path.endedBy(FIRST, WAIT)).isEqualTo(new CriticalPath.Chain(List.of(), FIRST, WAIT));
        assertThat(path.endedByUnknown(WAIT).steps()).isEmpty();
    }

    @Test
    void tasksThatNameEachOtherEnd() {
        CriticalPath path =
                new CriticalPath(List.of(task(SECOND, 100, FIRST, 100, 301), task(FIRST, 100, SECOND, 100, 301)));

        assertThat(steps(path.endedBy(FIRST, WAIT))).containsExactly("first 100-300");
    }
}
