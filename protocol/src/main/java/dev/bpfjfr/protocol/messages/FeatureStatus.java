package dev.bpfjfr.protocol.messages;

import org.jspecify.annotations.Nullable;

/**
 * Whether a feature runs.
 *
 * @param requested whether an option names the feature, so that {@code strict=on} insists on it
 * @param reason why it is off, or what it lacks while active
 * @param quiet whether the reason is only recorded, and not printed
 * @param problem the cause and remedy of a failure, which are equal for all the features that it stops
 */
public record FeatureStatus(
        String name,
        boolean requested,
        boolean active,
        @Nullable String reason,
        boolean quiet,
        @Nullable String problem) {
    public FeatureStatus(String name, boolean requested, boolean active, @Nullable String reason) {
        this(name, requested, active, reason, false, null);
    }

    public static FeatureStatus failed(String name, boolean requested, @Nullable String reason, String problem) {
        return new FeatureStatus(name, requested, false, reason, false, problem);
    }

    /** For a feature that is off, and that the agent can do without. */
    public static FeatureStatus optional(String name, String reason) {
        return new FeatureStatus(name, false, false, reason, true, null);
    }

    /** For an exception that no input should be able to cause. */
    public static FeatureStatus crashed(String name, boolean requested, Throwable cause) {
        StackTraceElement[] stack = cause.getStackTrace();
        String where = stack.length == 0 ? "" : " at " + stack[0];
        return new FeatureStatus(
                name, requested, false, "Cannot run " + name + ": " + cause + where + ". Please report this as a bug.");
    }
}
