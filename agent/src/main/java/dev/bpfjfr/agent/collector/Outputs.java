package dev.bpfjfr.agent.collector;

import dev.bpfjfr.agent.seam.Emitter;
import dev.bpfjfr.layout.Layout;
import dev.bpfjfr.layout.Unit;
import dev.bpfjfr.linux.BpfException;
import java.util.HashMap;
import java.util.Map;

/** The event types that have been declared. */
final class Outputs {
    static final Layout DATA_LOSS = Layout.of(
                    "bpf.DataLoss", "Data Loss", "Records were dropped before they could be read", "BPF", "Agent")
            .text("source", "Source", "The event type or feature that lost them")
            .number(
                    "count",
                    "Count",
                    "How many since the last such event. Absent if a ring buffer filled up and nothing counts its drops",
                    Unit.NONE)
            .build(false);

    private final Emitter emitter;
    private final Map<String, Output> byName = new HashMap<>();

    Outputs(Emitter emitter) {
        this.emitter = emitter;
    }

    /** The output for a layout that several features may share. */
    Output shared(Layout layout) {
        Output known = byName.get(layout.name());
        if (known == null) {
            known = new Output(emitter, byName.size(), layout);
            emitter.declare(byName.size(), layout);
            byName.put(layout.name(), known);
        } else if (!known.layout().equals(layout)) {
            throw new IllegalStateException(layout.name() + " was declared with other fields");
        }
        return known;
    }

    Output exclusive(Layout layout) throws BpfException {
        if (byName.containsKey(layout.name())) {
            throw new BpfException(
                    "define event type " + layout.name(),
                    "that name is taken",
                    "Give one of the objects another name= or rename its map.");
        }
        return shared(layout);
    }
}
