package dev.bpfjfr.analysis.profile;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Under load the agent keeps only a stack's inner frames, and each is cut at another depth, which would split one tower of a
 * flame graph into many. This gives such a stack the outer frames that all longer stacks with its inner frames agree on.
 */
final class CutStacks {
    /** Fewer frames say too little of their callers. */
    private static final int LEAST_FRAMES = 6;

    private static final Pattern ROOT = Pattern.compile("(Thread\\.run|Continuation\\.enter\\w*|\\.main)(:\\d+)?");

    /** Those that no other goes on from. */
    private final NavigableSet<String> longest = new TreeSet<>();

    private final Map<String, String> completed = new HashMap<>();

    CutStacks(Stream<@Nullable String> stacks) {
        NavigableSet<String> all = new TreeSet<>(stacks.filter(Objects::nonNull).collect(Collectors.toSet()));
        all.stream().filter(stack -> goingOnFrom(stack, all).isEmpty()).forEach(longest::add);
    }

    private static NavigableSet<String> goingOnFrom(String stack, NavigableSet<String> stacks) {
        return stacks.subSet(stack + '\n', true, stack + (char) ('\n' + 1), false);
    }

    @Nullable
    String complete(@Nullable String stack) {
        return stack == null ? null : completed.computeIfAbsent(stack, this::extend);
    }

    private String extend(String stack) {
        NavigableSet<String> longer = goingOnFrom(stack, longest);
        if (longer.isEmpty()
                || stack.lines().count() < LEAST_FRAMES
                || ROOT.matcher(stack.substring(stack.lastIndexOf('\n') + 1)).find()) {
            return stack;
        }
        // In a sorted set, what the first and the last begin with is what all do.
        int differs = Arrays.mismatch((longer.first() + '\n').toCharArray(), (longer.last() + '\n').toCharArray());
        return differs < 0
                ? longer.first()
                : longer.first().substring(0, longer.first().lastIndexOf('\n', differs - 1));
    }
}
