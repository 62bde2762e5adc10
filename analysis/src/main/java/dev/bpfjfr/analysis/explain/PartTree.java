package dev.bpfjfr.analysis.explain;

import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.analysis.interval.IntervalSet;
import dev.bpfjfr.analysis.model.Activity;
import dev.bpfjfr.analysis.model.Stall;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Builds the parts of one event. Each instant goes to the first interval that is added and covers it. */
final class PartTree {
    private static final class Node {
        final Map<Activity, Node> children = new LinkedHashMap<>();
        long nanos;
        long count;
        long awakeNanos;

        @Nullable
        String stack;

        Node add(Activity activity, long more) {
            Node child = children.computeIfAbsent(activity, first -> new Node());
            child.nanos += more;
            child.count++;
            return child;
        }

        List<Part> parts() {
            return children.entrySet().stream()
                    .map(child -> child.getValue().toPart(child.getKey()))
                    .sorted(Comparator.comparingLong(Part::nanos).reversed())
                    .toList();
        }

        Part toPart(Activity activity) {
            return new Part(activity, nanos, count, awakeNanos, stack, parts());
        }
    }

    private final IntervalSet uncovered;
    private final Node root = new Node();

    PartTree(Interval event) {
        uncovered = new IntervalSet(event);
    }

    void add(Interval interval, Activity activity) {
        long nanos = uncovered.remove(interval);
        if (nanos > 0) {
            root.add(activity, nanos);
        }
    }

    /** @param thread the other thread whose stall it is, or null for a stall of the event's own thread */
    void addStall(Stall stall, Activity.@Nullable AwaitingThread thread) {
        long nanos = uncovered.remove(stall);
        if (nanos > 0) {
            Node node = (thread == null ? root : root.add(thread, nanos)).add(stall.activity(), nanos);
            node.awakeNanos += (long) (nanos * stall.details().awakeShare());
            node.stack = node.stack != null ? node.stack : stall.javaStack();
        }
    }

    long uncoveredNanos() {
        return uncovered.nanos();
    }

    /** Longest first. */
    List<Part> parts() {
        return root.parts();
    }
}
