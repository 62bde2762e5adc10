package dev.bpfjfr.agent.jvm.threads;

import org.jspecify.annotations.Nullable;

/** Adds what one platform thread's totals have grown by to the open spans: its own, or those of the virtual thread that it carries. */
final class Meter {
    private final OwnTotals totals;
    private OwnTotals.Reading last = new OwnTotals.Reading();
    private OwnTotals.Reading next = new OwnTotals.Reading();

    Meter(ThreadStateSources sources) {
        totals = new OwnTotals(sources);
    }

    int tid() {
        return totals.tid();
    }

    /** No span is open any more. */
    void stop() {
        totals.setWorking(false);
    }

    /** Returns the time of the reading. With no span it only starts anew. */
    long addTo(@Nullable Span innermost) {
        totals.findReaderIfDue();
        if (innermost == null) {
            totals.readStart(last);
            totals.setWorking(true);
            return last.time;
        }
        OwnTotals.Reading now = next;
        totals.readEnd(now);
        for (Span span = innermost; span != null; span = span.outer) {
            span.add(last, now);
        }
        next = last;
        last = now;
        return now.time;
    }
}
