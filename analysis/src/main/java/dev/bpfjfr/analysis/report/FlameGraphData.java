package dev.bpfjfr.analysis.report;

import com.google.gson.stream.JsonWriter;
import dev.bpfjfr.analysis.model.StallTime;
import dev.bpfjfr.analysis.model.StallTotal;
import dev.bpfjfr.analysis.text.Formats;
import dev.bpfjfr.protocol.catalog.StallCause;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The flame graph's data: stalled time by cause, then Java frames, then kernel frames. */
final class FlameGraphData {
    private record Stack(
            StallCause cause,
            @Nullable String java,
            @Nullable String kernel) {}

    private record Frame(String kind, String name) {}

    private record Pending(Frame frame, Node node, @Nullable Integer parent) {}

    private static final class Node {
        final Map<Frame, Node> children = new HashMap<>();
        long nanos;

        Node add(String kind, String name, long more) {
            Node child = children.computeIfAbsent(new Frame(kind, name), frame -> new Node());
            child.nanos += more;
            return child;
        }
    }

    /** A frame with less than the total time divided by this is left out, which bounds the page's size. */
    private static final int FINEST_PART = 2000;

    private FlameGraphData() {}

    /** A flat list of {@code [parent, kind, name, microseconds]}, since stacks may be deeper than any recursion. */
    static void write(JsonWriter out, List<StallTime> stalls) throws IOException {
        Node root = new Node();
        for (StallTotal<StallTime> total :
                StallTotal.by(stalls, stall -> new Stack(stall.cause(), stall.javaStack(), stall.kernelStack()))) {
            StallTime stall = total.longest();
            root.nanos += total.nanos();
            Node node = root.add("cause", stall.cause().legend().label(), total.nanos());
            node = descend(
                    node, "java", Objects.requireNonNullElse(stall.javaStack(), "[no Java stack]"), total.nanos());
            descend(node, "kernel", Objects.requireNonNullElse(stall.kernelStack(), ""), total.nanos());
        }
        Deque<Pending> pending = new ArrayDeque<>(List.of(new Pending(new Frame("all", "all stalls"), root, null)));
        out.beginArray();
        for (int index = 0; !pending.isEmpty(); index++) {
            Pending next = pending.remove();
            out.beginArray().value(next.parent).value(next.frame.kind).value(Formats.name(next.frame.name));
            out.value(next.node.nanos / 1000).endArray();
            for (Map.Entry<Frame, Node> child : next.node.children.entrySet()) {
                if (child.getValue().nanos >= root.nanos / FINEST_PART) {
                    pending.add(new Pending(child.getKey(), child.getValue(), index));
                }
            }
        }
        out.endArray();
    }

    private static Node descend(Node from, String kind, String stack, long nanos) {
        List<String> innermostFirst = stack.lines().toList();
        Node node = from;
        for (int i = innermostFirst.size() - 1; i >= 0; i--) {
            node = node.add(kind, innermostFirst.get(i), nanos);
        }
        return node;
    }
}
