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
        long start,
        long nanos,
        @Nullable String thread,
        Map<String, String> fields,
        List<Part> parts,
        List<String> notes) {
    /**
     * @param source the type of the events that show it; null if none does
     * @param awakeNanos how much of it lay between the sleeps that a stall merges; in proportion, if only part counts
     * @param frame the Java code that was stalled, if that is known
     */
    public record Part(
            @Nullable String source,
            String description,
            long nanos,
            long awakeNanos,
            @Nullable String frame) {
        /** Time that no event shows. */
        public Part(String description, long nanos) {
            this(null, description, nanos, 0, null);
        }

        Part plus(Part more) {
            return new Part(
                    source,
                    description,
                    nanos + more.nanos,
                    awakeNanos + more.awakeNanos,
                    frame == null ? more.frame : frame);
        }
    }
}
