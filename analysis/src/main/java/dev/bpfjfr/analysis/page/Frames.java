package dev.bpfjfr.analysis.page;

import dev.bpfjfr.analysis.model.JavaStacks;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/** Splits stacks into frames that all stacks share, which takes a twentieth of the memory of their texts. */
final class Frames {
    private final Map<String, List<String>> split = new WeakHashMap<>();

    /** Outermost first. */
    List<String> of(@Nullable String stack) {
        return stack == null
                ? List.of()
                : split.computeIfAbsent(
                        stack,
                        first -> JavaStacks.outermostFirst(stack).stream()
                                .map(String::intern)
                                .toList());
    }
}
