package dev.bpfjfr.analysis.model;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.event.EventSink;
import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.protocol.catalog.Catalog;
import dev.bpfjfr.protocol.catalog.KernelEvents;
import dev.bpfjfr.protocol.catalog.RequestEvents;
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
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** When each thread had work in hand: during requests, the application's own events, and timed method calls. */
public final class Requests implements EventSink {
    private static final int SLOWEST = 300;
    private static final int SLOWEST_OF_NAME = 20;

    /** What a worker serves, as opposed to the request's own threads. */
    private static final String TASK = "task";

    private record Named(String name, long start, long end) implements Interval {}

    /** @param waits its totals as JSON, if it has them */
    public record Request(
            String type,
            RecordedThread thread,
            List<RequestSpan> spans,
            long start,
            long end,
            @Nullable String waits,
            @Nullable String stack)
            implements Interval {}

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
    private final Map<String, PriorityQueue<Request>> slowestByName = new HashMap<>();
    private final ByThread<Named> names = new ByThread<>();

    Requests() {}

    public static boolean isRequestType(String type) {
        return holdsWaits(type) || !(type.startsWith("jdk.") || Catalog.isAgentType(type));
    }

    /** The totals that an event holds of its own waits, as JSON. An application's field of that name means something else. */
    public static @Nullable String waitsOf(Event event) {
        return holdsWaits(event.type()) ? event.text(KernelEvents.WAITS) : null;
    }

    private static boolean holdsWaits(String type) {
        return type.equals(KernelEvents.METHOD_CALL.name()) || type.equals(RequestEvents.REQUEST.name());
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
        List<RequestSpan> spans = RequestSpan.of(event);
        Supplier<Request> request = () ->
                new Request(event.type(), thread, spans, event.start(), event.end(), waitsOf(event), event.stack());
        String name = spans.isEmpty() ? "" : String.valueOf(event.text(RequestEvents.NAME));
        // It would be counted again when it completes.
        if (!name.endsWith(RequestEvents.IN_PROGRESS_MARK)) {
            keepIfSlow(slowest, SLOWEST, nanos, request);
        }
        if (spans.isEmpty()) {
            boolean isCall = event.type().equals(KernelEvents.METHOD_CALL.name());
            addTime(
                    thread,
                    event.start(),
                    event.end(),
                    isCall ? String.valueOf(event.text(KernelEvents.METHOD)) : event.type());
            return;
        }
        keepIfSlow(
                slowestByName.computeIfAbsent(name, first -> new PriorityQueue<>(SHORTEST_FIRST)),
                SLOWEST_OF_NAME,
                nanos,
                request);
        for (RequestSpan span : spans) {
            if (span.thread() != null) {
                addTime(span.thread(), span.start(), span.end(), span.isTask() ? TASK : event.type());
                names.add(span.thread(), new Named(name, span.start(), span.end()));
            }
        }
    }

    private void addTime(RecordedThread thread, long start, long end, String kind) {
        Times ofThread = times.computeIfAbsent(thread, first -> new Times());
        requireNonNull(ofThread.added).add(start).add(end);
        ofThread.kinds.add(kind);
    }

    private static void keepIfSlow(PriorityQueue<Request> kept, int limit, long nanos, Supplier<Request> request) {
        if (kept.size() < limit || nanos >= kept.element().nanos()) {
            kept.add(request.get());
        }
        if (kept.size() > limit) {
            kept.remove();
        }
    }

    /** The longest few of one name, longest first. */
    public List<Request> slowest(String name) {
        return Stream.ofNullable(slowestByName.get(name))
                .flatMap(PriorityQueue::stream)
                .sorted(SHORTEST_FIRST.reversed())
                .toList();
    }

    /** That of the recorded request that the thread was working for. */
    public @Nullable String nameAt(RecordedThread thread, long instant) {
        List<Named> found = names.during(thread, new Interval.Span(instant, instant + 1));
        return found.isEmpty() ? null : found.get(found.size() - 1).name;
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
