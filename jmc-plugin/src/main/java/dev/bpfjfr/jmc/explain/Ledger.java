package dev.bpfjfr.jmc.explain;

import dev.bpfjfr.jmc.explain.Breakdown.Part;
import dev.bpfjfr.jmc.stalls.Span;
import dev.bpfjfr.jmc.stalls.Unclaimed;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Books each instant of an event to the first explanation that covers it. */
final class Ledger {
    private final Unclaimed unclaimed;
    private final Map<String, Part> parts = new LinkedHashMap<>();

    Ledger(Span event) {
        unclaimed = new Unclaimed(event);
    }

    void book(Span span, String source, String description, @Nullable String frame) {
        long nanos = unclaimed.claim(span);
        if (nanos > 0) {
            parts.merge(
                    description,
                    new Part(source, description, nanos, frame),
                    (first, next) -> new Part(
                            source, description, first.nanos() + nanos, first.frame() == null ? frame : first.frame()));
        }
    }

    long unbooked() {
        return unclaimed.nanos();
    }

    /** Longest first. */
    List<Part> parts() {
        return parts.values().stream()
                .sorted(Comparator.comparingLong(Part::nanos).reversed())
                .toList();
    }
}
