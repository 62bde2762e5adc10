package dev.bpfjfr.analysis.export;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.analysis.event.EventSource;
import dev.bpfjfr.analysis.event.PlainEvent;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.analysis.model.Models;
import dev.bpfjfr.analysis.model.RecordingSummary;
import dev.bpfjfr.analysis.model.Waits;
import dev.bpfjfr.protocol.catalog.CauseId;
import dev.bpfjfr.protocol.catalog.KernelEvents;
import dev.bpfjfr.protocol.catalog.RequestEvents;
import dev.bpfjfr.protocol.catalog.StallCause;
import dev.bpfjfr.protocol.catalog.WaitTotal;
import java.io.StringWriter;
import java.util.List;
import org.junit.jupiter.api.Test;

class CollapsedStacksTest {
    private static List<String> folded(PlainEvent... events) throws Exception {
        EventSource recording = Models.withAgent(events);
        StringWriter text = new StringWriter();
        new CollapsedStacks(text).write(recording, RecordingSummary.of(recording, Interval.Span.ALWAYS));
        return text.toString().lines().toList();
    }

    private static PlainEvent request(long end) {
        return PlainEvent.of(RequestEvents.REQUEST.name(), Models.WORKER, 0, end)
                .with(RequestEvents.NAME, "GET /a");
    }

    @Test
    void aRequestsWaitsOnFutexesCountOnceWhetherTheJvmRecordedThemOrNot() throws Exception {
        String waits =
                WaitTotal.toJson(List.of(new WaitTotal(Waits.kind(CauseId.THREAD, null), 9, 100 * PlainEvent.MS)));

        assertThat(folded(
                        request(200).with(KernelEvents.WAITS, waits),
                        Waits.monitor(Models.WORKER, 10, 85, Models.OTHER)))
                .containsExactly("lock;Ledger;acme.Ledger.append:41 75000", "thread;[short waits] 25000");
    }

    @Test
    void theTimeBetweenTheTurnsOfAnAsynchronousRequestIsThere() throws Exception {
        String turn =
                "{\"thread\":{\"id\":20,\"name\":\"worker\"},\"queued\":%1$d000000,\"start\":%1$d000000,\"end\":%2$d000000}";

        assertThat(folded(request(2000)
                        .with(
                                RequestEvents.SPANS,
                                "[" + turn.formatted(0, 10) + "," + turn.formatted(1990, 2000) + "]")))
                .containsExactly("thread;[asynchronous answer] 1980000");
    }

    @Test
    void aReadFromAPipeCountsOnlyInsideARequest() throws Exception {
        PlainEvent read = PlainEvent.of(StallCause.BLOCKED, Models.WORKER, 10, 60)
                .with(StallCause.Fields.CAUSE, "pipe")
                .with(StallCause.Fields.SYSCALL, "read");

        assertThat(folded(read)).isEmpty();
        assertThat(folded(read, request(100))).containsExactly("pipe 50000");
    }
}
