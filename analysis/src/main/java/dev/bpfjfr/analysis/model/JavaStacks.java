package dev.bpfjfr.analysis.model;

import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Java stacks as stalls record them: one frame a line, innermost first. */
public final class JavaStacks {
    private static final Pattern JDK_FRAME = Pattern.compile("(java|javax|jdk|sun|com\\.sun)\\.");

    private JavaStacks() {}

    /** The innermost frame outside the JDK, or failing that the innermost. */
    public static @Nullable String applicationFrame(@Nullable String stack) {
        String frames = Objects.requireNonNullElse(stack, "");
        return frames.lines()
                .filter(frame -> !JDK_FRAME.matcher(frame).lookingAt())
                .findFirst()
                .or(() -> frames.lines().findFirst())
                .orElse(null);
    }
}
