package dev.bpfjfr.jmc.explain;

import dev.bpfjfr.jmc.explain.Breakdown.Part;
import dev.bpfjfr.jmc.stalls.Span;
import dev.bpfjfr.jmc.stalls.Stall;
import dev.bpfjfr.jmc.stalls.Unclaimed;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Books each instant of an event to the first explanation that covers it. */
final class Ledger {
    private final Unclaimed unclaimed;
    private final Map<String, Part> parts = new LinkedHashMap<>();

    Ledger(Span event) {
        unclaimed = new Unclaimed(event);
    }

    void book(Stall stall, String description) {
        long nanos = unclaimed.claim(stall);
        add(new Part(stall.cause().type(), description, nanos, (long) (nanos * stall.awakeShare()), stall.frame()));
    }

    void book(Span span, String source, String description) {
        add(new Part(source, description, unclaimed.claim(span), 0, null));
    }

    private void add(Part part) {
        if (part.nanos() > 0) {
            parts.merge(part.description(), part, Part::plus);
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
