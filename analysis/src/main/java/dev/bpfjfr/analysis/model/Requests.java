package dev.bpfjfr.analysis.model;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.event.EventSink;
import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.analysis.interval.IntervalSet;
import dev.bpfjfr.protocol.catalog.Catalog;
import dev.bpfjfr.protocol.catalog.KernelEvents;
import dev.bpfjfr.protocol.catalog.RequestEvents;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** When each thread had work in hand: during requests, the application's own events, and timed method calls. */
public final class Requests implements EventSink {
    /** What a worker serves, as opposed to the request's own threads. */
    private static final String TASK = "task";

    /** A span, and the name of its request. */
    public record Named(String name, RequestSpan span) implements Interval {
        @Override
        public long start() {
            return span.start();
        }

        @Override
        public long end() {
            return span.end();
        }
    }

    /** A time in which an asynchronous request was in no queue, and no known thread worked for it. */
    public record Gap(String name, Interval time) {}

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
    private final ByThread<Named> names = new ByThread<>();
    private final List<Gap> gaps = new ArrayList<>();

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
        if (!Request.isOne(event)) {
            return;
        }
        List<RequestSpan> spans = RequestSpan.of(event);
        String name = Request.nameOf(event);
        if (spans.isEmpty()) {
            addTime(requireNonNull(event.thread()), event.start(), event.end(), name);
        }
        for (RequestSpan span : spans) {
            if (span.thread() != null) {
                addTime(span.thread(), span.start(), span.end(), span.isTask() ? TASK : event.type());
                names.add(span.thread(), new Named(name, span));
            }
        }
        if (spans.size() > 1) {
            IntervalSet left = new IntervalSet(event);
            spans.forEach(span -> left.remove(new Interval.Span(span.inQueue().start(), span.end())));
            left.within(event).forEach(time -> gaps.add(new Gap(name, time)));
        }
    }

    private void addTime(RecordedThread thread, long start, long end, String kind) {
        Times ofThread = times.computeIfAbsent(thread, first -> new Times());
        requireNonNull(ofThread.added).add(start).add(end);
        ofThread.kinds.add(kind);
    }

    /** That of the recorded request that the thread was working for. */
    public @Nullable String nameAt(RecordedThread thread, long instant) {
        List<Named> found = names.during(thread, new Interval.Span(instant, instant + 1));
        return found.isEmpty() ? null : found.get(found.size() - 1).name;
    }

    /** The spans of a server's requests, by thread. In no particular order. */
    public Map<RecordedThread, List<Named>> spans() {
        return names.all();
    }

    public List<Gap> gaps() {
        return Collections.unmodifiableList(gaps);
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
