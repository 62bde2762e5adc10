package dev.bpfjfr.analysis.model;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.event.EventSink;
import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.protocol.catalog.Catalog;
import dev.bpfjfr.protocol.catalog.KernelEvents;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** When each thread had work in hand: during the application's own events, and timed method calls. */
public final class Requests implements EventSink {
    private static final int SLOWEST = 300;

    /** @param waits its totals as JSON, if it has them */
    public record Request(
            String type,
            RecordedThread thread,
            long start,
            long end,
            @Nullable String waits,
            @Nullable String stack) implements Interval {}

    private static final Comparator<Request> SHORTEST_FIRST =
            Comparator.comparingLong(Request::nanos).thenComparing(Interval.BY_START);

    /** There can be millions. Starts and ends are sorted apart, which keeps the time that they cover together. */
    private static final class Times {
        LongStream.@Nullable Builder added = LongStream.builder();
        final Set<String> kinds = new HashSet<>();
        long[] starts = {};
        long[] ends = {};

        synchronized Times sorted() {
            if (added != null) {
                long[] pairs = added.build().toArray();
                added = null;
                starts = IntStream.range(0, pairs.length / 2)
                        .mapToLong(i -> pairs[2 * i])
                        .sorted()
                        .toArray();
                ends = IntStream.range(0, pairs.length / 2)
                        .mapToLong(i -> pairs[2 * i + 1])
                        .sorted()
                        .toArray();
            }
            return this;
        }
    }

    private final Map<RecordedThread, Times> times = new HashMap<>();
    private final PriorityQueue<Request> slowest = new PriorityQueue<>(SHORTEST_FIRST);

    Requests() {}

    public static boolean isRequestType(String type) {
        return type.equals(KernelEvents.METHOD_CALL.name()) || !(type.startsWith("jdk.") || Catalog.isAgentType(type));
    }

    /** The totals that an event holds of its own waits, as JSON. An application's field of that name means something else. */
    public static @Nullable String waitsOf(Event event) {
        return event.type().equals(KernelEvents.METHOD_CALL.name()) ? event.text(KernelEvents.WAITS) : null;
    }

    @Override
    public Consumer<Event> forType(String type) {
        return isRequestType(type) ? this::add : IGNORE;
    }

    private void add(Event event) {
        long nanos = event.duration();
        RecordedThread thread = nanos > 1 ? event.thread() : null;
        if (thread == null) {
            return;
        }
        long start = event.start();
        Times ofThread = times.computeIfAbsent(thread, first -> new Times());
        requireNonNull(ofThread.added).add(start).add(start + nanos);
        boolean isCall = event.type().equals(KernelEvents.METHOD_CALL.name());
        ofThread.kinds.add(isCall ? String.valueOf(event.text(KernelEvents.METHOD)) : event.type());
        if (slowest.size() < SLOWEST || nanos >= slowest.element().nanos()) {
            slowest.add(new Request(event.type(), thread, start, start + nanos, waitsOf(event), event.stack()));
        }
        if (slowest.size() > SLOWEST) {
            slowest.remove();
        }
    }

    /** The longest few hundred, longest first. */
    public List<Request> slowest() {
        return slowest.stream().sorted(SHORTEST_FIRST.reversed()).toList();
    }

    public boolean has(RecordedThread thread) {
        return times.containsKey(thread);
    }

    /** Whether both have had events of one type, or calls of one method. */
    public boolean areServedByBoth(RecordedThread one, RecordedThread other) {
        Times first = times.get(one);
        Times second = times.get(other);
        return first != null && second != null && !Collections.disjoint(first.kinds, second.kinds);
    }

    /** Whether the thread was in a request for any of that time. */
    public boolean overlap(RecordedThread thread, Interval time) {
        return !during(thread, time).isEmpty();
    }

    /** The parts of an interval in which the thread was in a request. They do not overlap. */
    public List<Interval> during(RecordedThread thread, Interval time) {
        List<Interval> found = new ArrayList<>();
        Times all = times.get(thread);
        if (all == null) {
            return found;
        }
        int near = Arrays.binarySearch(all.sorted().ends, time.start());
        long covered = time.start();
        for (int i = near < 0 ? -near - 1 : near; i < all.starts.length && all.starts[i] < time.end(); i++) {
            Interval part = new Interval.Span(Math.max(covered, all.starts[i]), all.ends[i]).clippedTo(time);
            if (part.nanos() > 0) {
                found.add(part);
                covered = part.end();
            }
        }
        return found;
    }
}
