package dev.bpfjfr.jmc.explain;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where one event's time went.
 *
 * @param start nanoseconds since the epoch
 * @param fields the event's own, as text
 * @param parts what no event covers, then the rest, longest first. They add up to {@code nanos}
 * @param notes what the reader should know before trusting the parts
 */
public record Breakdown(
        long start, long nanos, @Nullable String thread, Map<String, String> fields, List<Part> parts, List<String> notes) {
    /**
     * @param source the type of the events that show it; null if none does
     * @param frame the Java code that was stalled, if that is known
     */
    public record Part(@Nullable String source, String description, long nanos, @Nullable String frame) {}
}
