package dev.bpfjfr.analysis.model;

import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.event.EventSink;
import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.protocol.catalog.CommonFields;
import dev.bpfjfr.protocol.catalog.KernelEvents;
import dev.bpfjfr.protocol.catalog.WaitEvents;
import dev.bpfjfr.protocol.catalog.WaitKind;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The stacks of a sample of the short waits, from {@code kernel.WaitSample}, and of wakers, from {@code kernel.Wakeup}. */
public final class SampledWaits implements EventSink {
    /** A waker's stack is copied a moment before the wait ends, and listed waits are in whole microseconds. */
    private static final long WAKEUP_SLACK_NANOS = 1_000_000;

    public record Sample(long start, long end, WaitKind kind, String stack) implements Interval {}

    private record Wakeup(long start, long wokenOsId, String stack) implements Interval {
        @Override
        public long end() {
            return start + 1;
        }
    }

    /** Without BPF, a wake-up is a call of {@code LockSupport.unpark}. */
    public record Unpark(long time, RecordedThread waker) {}

    private final Map<Long, NavigableMap<Long, Unpark>> unparksByOsId = new HashMap<>();
    private final ByThread<Sample> samples = new ByThread<>();
    private final ByThread<Wakeup> wakeups = new ByThread<>();

    /** The OS thread ids of the threads, from their summaries. */
    private final Map<RecordedThread, Long> osIds = new HashMap<>();

    SampledWaits() {}

    @Override
    public Consumer<Event> forType(String type) {
        if (type.equals(WaitEvents.SAMPLE.name())) {
            return event -> add(
                    event, samples, stack -> new Sample(event.start(), event.end(), WaitTotals.kindOf(event), stack));
        } else if (type.equals(WaitEvents.WAKEUP.name())) {
            return this::addWakeup;
        }
        return type.equals(KernelEvents.THREAD_SUMMARY.name()) ? this::noteOsId : IGNORE;
    }

    private void addWakeup(Event event) {
        long woken = event.numberOr(WaitEvents.WOKEN_THREAD_ID, 0);
        RecordedThread waker = event.thread();
        add(event, wakeups, stack -> new Wakeup(event.start(), woken, stack));
        if (waker != null && event.number(WaitEvents.WAIT_TIME) == null) {
            unparksByOsId
                    .computeIfAbsent(woken, first -> new TreeMap<>())
                    .put(event.start(), new Unpark(event.start(), waker));
        }
    }

    private static <T extends Interval> void add(Event event, ByThread<T> all, Function<String, T> withStack) {
        RecordedThread thread = event.thread();
        String stack = event.text(CommonFields.JAVA_STACK);
        if (thread != null && stack != null) {
            all.add(thread, withStack.apply(stack));
        }
    }

    private void noteOsId(Event event) {
        RecordedThread thread = event.thread();
        Long id = event.number(CommonFields.OS_THREAD_ID);
        if (thread != null && id != null) {
            osIds.put(thread, id);
        }
    }

    /** In no particular order. */
    public Map<RecordedThread, List<Sample>> all() {
        return samples.all();
    }

    /** Where one thread was as it ended another's wait at that time. */
    public @Nullable String wakerStack(RecordedThread waker, RecordedThread woken, long time) {
        Long id = osIds.get(woken);
        return wakeups.during(waker, new Interval.Span(time - WAKEUP_SLACK_NANOS, time + WAKEUP_SLACK_NANOS)).stream()
                .filter(wakeup -> id != null && wakeup.wokenOsId == id)
                .map(Wakeup::stack)
                .findFirst()
                .orElse(null);
    }

    /** The first in that time, which is the one that ended a park. */
    public @Nullable Unpark unparkOf(RecordedThread thread, Interval park) {
        NavigableMap<Long, Unpark> unparks = unparksByOsId.get(osIds.get(thread));
        Map.Entry<Long, Unpark> first = unparks == null ? null : unparks.ceilingEntry(park.start());
        return first != null && first.getKey() <= park.end() ? first.getValue() : null;
    }
}
