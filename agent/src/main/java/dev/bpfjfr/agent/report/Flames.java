package dev.bpfjfr.agent.report;

import com.google.gson.stream.JsonWriter;
import dev.bpfjfr.jmc.Words;
import dev.bpfjfr.jmc.stalls.Cause;
import dev.bpfjfr.jmc.stalls.Stall;
import dev.bpfjfr.jmc.stalls.Tally;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The flame graph's data: stalled time by cause, then Java frames, then kernel frames. */
final class Flames {
    private record Stack(
            Cause cause, @Nullable String java, @Nullable String kernel) {}

    private record Frame(String kind, String name) {}

    private record Visit(Frame frame, Node node, @Nullable Integer parent) {}

    private static final class Node {
        final Map<Frame, Node> children = new HashMap<>();
        long nanos;

        Node add(String kind, String name, long more) {
            Node child = children.computeIfAbsent(new Frame(kind, name), frame -> new Node());
            child.nanos += more;
            return child;
        }
    }

    /** Frames with less than one such part of the whole are left out, which bounds the page's size. */
    private static final int FINEST_PART = 2000;

    private Flames() {}

    /** A flat list of {@code [parent, kind, name, microseconds]}, since stacks may be deeper than any recursion. */
    static void write(JsonWriter out, List<Stall> stalls) throws IOException {
        Node root = new Node();
        for (Tally tally :
                Tally.by(stalls, stall -> new Stack(stall.cause(), stall.javaStack(), stall.kernelStack()))) {
            Stall stall = tally.longest();
            root.nanos += tally.nanos();
            Node node = root.add("cause", stall.cause().label(), tally.nanos());
            node = descend(
                    node, "java", Objects.requireNonNullElse(stall.javaStack(), "[no Java stack]"), tally.nanos());
            descend(node, "kernel", Objects.requireNonNullElse(stall.kernelStack(), ""), tally.nanos());
        }
        Deque<Visit> pending = new ArrayDeque<>(List.of(new Visit(new Frame("all", "all stalls"), root, null)));
        out.beginArray();
        for (int index = 0; !pending.isEmpty(); index++) {
            Visit visit = pending.remove();
            out.beginArray().value(visit.parent).value(visit.frame.kind).value(Words.name(visit.frame.name));
            out.value(visit.node.nanos / 1000).endArray();
            for (Map.Entry<Frame, Node> child : visit.node.children.entrySet()) {
                if (child.getValue().nanos >= root.nanos / FINEST_PART) {
                    pending.add(new Visit(child.getKey(), child.getValue(), index));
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
