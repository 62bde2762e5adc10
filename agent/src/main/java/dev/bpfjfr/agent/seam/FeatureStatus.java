package dev.bpfjfr.agent.seam;

import org.jspecify.annotations.Nullable;

/**
 * @param requested whether an option names the feature, so that {@code strict=on} insists on it
 * @param reason why it is off, or what it lacks while active
 */
public record FeatureStatus(
        String name,
        boolean requested,
        boolean active,
        @Nullable String reason) {
    /** For an exception that no input should be able to cause. */
    public static FeatureStatus crashed(String name, boolean requested, Throwable cause) {
        StackTraceElement[] stack = cause.getStackTrace();
        String where = stack.length == 0 ? "" : " at " + stack[0];
        return new FeatureStatus(
                name, requested, false, "Cannot run " + name + ": " + cause + where + ". Please report this as a bug.");
    }
}
