package dev.bpfjfr.analysis.model;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Remembers {@link JavaStacks#innermostOutsideJdk}, since thousands of waits share a few stacks. */
public final class InnermostFrames {
    private final Map<@Nullable String, Optional<String>> known = new HashMap<>();

    public @Nullable String of(@Nullable String stack) {
        return known.computeIfAbsent(stack, first -> Optional.ofNullable(JavaStacks.innermostOutsideJdk(stack)))
                .orElse(null);
    }

    public void clear() {
        known.clear();
    }
}
