package dev.bpfjfr.analysis.explain;

import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.analysis.model.Activity;
import dev.bpfjfr.protocol.catalog.WaitEvents;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A part that is being added up, with the parts inside it. Time with equal activities goes to one child. */
final class PartTree {
    private final Map<Activity, PartTree> children = new LinkedHashMap<>();

    /** What single events say of it, by the time that they cover. They know more than the totals do. */
    private final Map<Activity, Long> described = new LinkedHashMap<>();

    private final Map<RecordedThread, Long> awaited = new LinkedHashMap<>();
    private final Map<RecordedThread, String> wakerStacks = new HashMap<>();
    private final Set<Long> counted = new HashSet<>();
    private long nanos;
    private long count;
    private long awakeNanos;
    private long estimatedNanos;
    private Part.@Nullable Location location;
    private long locatedNanos;
    private @Nullable String otherSource;

    /** Returns the child. */
    PartTree add(Activity activity, long moreNanos, long moreCount) {
        PartTree child = children.computeIfAbsent(activity, first -> new PartTree());
        child.nanos += moreNanos;
        child.count += moreCount;
        return child;
    }

    /** One wait can reach into the windows of several turns, and counts once. */
    PartTree count(Interval wait, long more) {
        count += more > 0 && counted.add(wait.start()) ? more : 0;
        return this;
    }

    PartTree awake(long more) {
        awakeNanos += more;
        return this;
    }

    PartTree estimated(long more) {
        estimatedNanos += more;
        return this;
    }

    /** For a wait of a virtual thread, which the event of its activity does not record. */
    PartTree shownBy(String type) {
        otherSource = type;
        return this;
    }

    PartTree describe(Activity byEvent, long coveredNanos) {
        described.merge(byEvent, coveredNanos, Long::sum);
        return this;
    }

    /** Keeps the most direct kind of stack, and of those the one that covers the most time. */
    PartTree locate(@Nullable String stack, Part.Location.Of of, long coveredNanos) {
        int directness = location == null ? 1 : location.of().compareTo(of);
        if (stack != null && (directness > 0 || (directness == 0 && coveredNanos > locatedNanos))) {
            location = new Part.Location(stack, of);
            locatedNanos = coveredNanos;
        }
        return this;
    }

    boolean isLocated() {
        return location != null;
    }

    void awaited(RecordedThread thread, long more) {
        awaited.merge(thread, more, Long::sum);
    }

    void endedAt(RecordedThread waker, @Nullable String stack) {
        if (stack != null) {
            wakerStacks.putIfAbsent(waker, stack);
        }
    }

    /** Gives a stack to each child that has none. */
    void locateChildren(@Nullable String stack, Part.Location.Of of) {
        children.values().forEach(child -> child.locate(stack, of, 0));
    }

    /** The parts of several events, added up. */
    static List<Part> sum(List<Part> parts) {
        PartTree tree = new PartTree();
        parts.forEach(tree::add);
        return tree.parts();
    }

    private void add(Part part) {
        PartTree child = add(part.activity(), part.nanos(), part.count())
                .awake(part.awakeNanos())
                .estimated(part.estimatedNanos());
        if (Objects.equals(part.source(), part.activity().source())) {
            child.describe(part.activity(), part.nanos());
        } else {
            child.otherSource = part.source();
        }
        if (part.location() != null) {
            child.locate(part.location().stack(), part.location().of(), part.nanos());
        }
        if (part.awaited() != null) {
            child.awaited(part.awaited().thread(), part.nanos());
            child.endedAt(part.awaited().thread(), part.awaited().stack());
        }
        part.parts().forEach(child::add);
    }

    /** Longest first. */
    List<Part> parts() {
        return children.entrySet().stream()
                .filter(child -> child.getValue().nanos > 0)
                .map(child -> child.getValue().toPart(child.getKey()))
                .sorted(Comparator.comparingLong(Part::nanos).reversed())
                .toList();
    }

    private Part toPart(Activity plain) {
        Map.Entry<Activity, Long> most = largest(described);
        Map.Entry<RecordedThread, Long> thread = largest(awaited);
        long awaitedNanos = awaited.values().stream().mapToLong(Long::longValue).sum();
        String source = most != null
                ? most.getKey().source()
                : otherSource != null
                        ? otherSource
                        : plain instanceof Activity.Stalled ? WaitEvents.SUMMARY.name() : plain.source();
        return new Part(
                most != null && 2 * most.getValue() >= nanos && most.getKey().getClass() == plain.getClass()
                        ? most.getKey()
                        : plain,
                source,
                nanos,
                count,
                Math.min(nanos, awakeNanos),
                Math.min(nanos, estimatedNanos),
                location,
                thread == null
                        ? null
                        : new Part.Awaited(
                                thread.getKey(),
                                10 * thread.getValue() >= 9 * awaitedNanos,
                                wakerStacks.get(thread.getKey())),
                parts());
    }

    static <K> Map.@Nullable Entry<K, Long> largest(Map<K, Long> amounts) {
        return amounts.entrySet().stream().max(Map.Entry.comparingByValue()).orElse(null);
    }
}
