package dev.bpfjfr.analysis.model;

import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.event.EventSink;
import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.protocol.catalog.CauseId;
import dev.bpfjfr.protocol.catalog.CommonFields;
import dev.bpfjfr.protocol.catalog.StallCause.Fields;
import dev.bpfjfr.protocol.catalog.WaitDetail;
import dev.bpfjfr.protocol.catalog.WaitEvents;
import dev.bpfjfr.protocol.catalog.WaitKind;
import dev.bpfjfr.protocol.catalog.WaitTotal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The totals of all waits, however short, from {@code kernel.WaitSummary}. */
public final class WaitTotals implements EventSink {
    /** Every wait of the thread lies wholly in one of these. */
    public record Period(long start, long end, List<WaitTotal> totals) implements Interval {}

    /** Each conversion of the kernel's time to JFR's can differ a little, so the events of one period may too. */
    private static final long SAME_START_NANOS = 100_000;

    private record Summary(long start, long end, WaitTotal total) implements Interval {}

    private final Map<@Nullable RecordedThread, List<Summary>> summaries = new HashMap<>();
    private final Map<WaitKind, WaitKind> kinds = new HashMap<>();
    private final ByThread<Period> periods = new ByThread<>();
    private final List<Period> owned = new ArrayList<>();

    WaitTotals() {}

    @Override
    public Consumer<Event> forType(String type) {
        return type.equals(WaitEvents.SUMMARY.name()) ? this::add : IGNORE;
    }

    static WaitKind kindOf(Event event) {
        return new WaitKind(
                new CauseId(String.valueOf(event.text(Fields.CAUSE))),
                event.text(Fields.TARGET),
                event.text(Fields.SYSCALL),
                WaitDetail.ofId(event.text(Fields.DETAIL)),
                event.flag(Fields.IDLE),
                event.flag(Fields.TIMED_OUT));
    }

    private void add(Event event) {
        WaitTotal total = new WaitTotal(
                kinds.computeIfAbsent(kindOf(event), first -> first),
                event.numberOr(WaitEvents.COUNT, 0),
                event.numberOr(WaitEvents.WAIT_TIME, 0),
                event.flag(CommonFields.ESTIMATED));
        summaries
                .computeIfAbsent(event.thread(), first -> new ArrayList<>())
                .add(new Summary(event.start(), event.end(), total));
    }

    WaitTotals build(Coverage recording, Predicate<Interval> isOwned) {
        summaries.forEach((thread, all) -> {
            for (Period period : periodsOf(all)) {
                if (isOwned.test(period)) {
                    owned.add(new Period(period.start, period.end, inside(recording, period)));
                }
                if (thread != null) {
                    periods.add(thread, period);
                }
            }
        });
        summaries.clear();
        return this;
    }

    /** A thread's first period reaches back to before the recording, most of all if it began with a long wait for work. */
    private static List<WaitTotal> inside(Coverage recording, Period period) {
        long idle = period.totals.stream()
                .filter(total -> total.kind().idle())
                .mapToLong(WaitTotal::nanos)
                .sum();
        long nanos = period.clippedTo(recording.extent()).nanos();
        double inWindow = recording.shareInWindow(period);
        return period.totals.stream()
                .map(total -> {
                    double share = (double) nanos
                            / Math.max(1, period.nanos() - (total.kind().idle() ? 0 : idle));
                    double counted = (share >= 0.5 ? 1 : share) * inWindow;
                    return counted == 1 ? total : total.scaled(counted);
                })
                .toList();
    }

    private static List<Period> periodsOf(List<Summary> all) {
        List<Period> found = new ArrayList<>();
        all.sort(Interval.BY_START);
        for (int from = 0, to = 0; from < all.size(); from = to) {
            long start = all.get(from).start;
            long end = start;
            List<WaitTotal> totals = new ArrayList<>();
            for (; to < all.size() && all.get(to).start - start < SAME_START_NANOS; to++) {
                totals.add(all.get(to).total);
                end = Math.max(end, all.get(to).end);
            }
            // Periods follow each other without a gap, but for the difference between the clocks of two chunks.
            long lastEnd = found.isEmpty() ? start : found.get(found.size() - 1).end;
            start = start - lastEnd < Stalls.CHUNK_CLOCK_ERROR_NANOS ? lastEnd : start;
            found.add(new Period(start, Math.max(start, end), totals));
        }
        return found;
    }

    /** Those that the segment counts, with the totals that fall inside the recording. Waits for work are included. */
    public List<Period> owned() {
        return Collections.unmodifiableList(owned);
    }

    /** Those that overlap an interval, in order. */
    public List<Period> periods(RecordedThread thread, Interval during) {
        return periods.during(thread, during);
    }

    /** Of the thread's last period. */
    public long end(RecordedThread thread) {
        List<Period> all = periods.all().get(thread);
        return all == null ? Long.MIN_VALUE : all.get(all.size() - 1).end;
    }

    public boolean has(RecordedThread thread) {
        return periods.all().containsKey(thread);
    }
}
