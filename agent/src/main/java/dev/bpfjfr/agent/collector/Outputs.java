package dev.bpfjfr.agent.collector;

import dev.bpfjfr.agent.seam.Emitter;
import dev.bpfjfr.layout.Layout;
import dev.bpfjfr.layout.Unit;
import dev.bpfjfr.linux.BpfException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The event types that have been declared. */
final class Outputs {
    static final Layout DATA_LOSS = Layout.of(
                    "bpf.DataLoss", "Data Loss", "Records were dropped before they could be read", "BPF", "Agent")
            .text("source", "Source", "The event type or feature that lost them")
            .number("count", "Count", "How many since the last such event. Absent if nothing counted them", Unit.NONE)
            .build(false);

    private final Emitter emitter;
    private final List<Output> byType = new ArrayList<>();
    private final Map<Layout, Output> byLayout = new HashMap<>();
    private final Map<String, Layout> schemas = new HashMap<>();

    Outputs(Emitter emitter) {
        this.emitter = emitter;
    }

    /** The output for a layout that several features may share. */
    Output shared(Layout layout) {
        Output output = byLayout.get(layout);
        if (output == null) {
            if (!schemas.computeIfAbsent(layout.name(), name -> layout.schema()).equals(layout.schema())) {
                throw new IllegalStateException(layout.name() + " was declared with other fields");
            }
            emitter.declare(byType.size(), layout);
            output = new Output(emitter, byType.size(), layout);
            byType.add(output);
            byLayout.put(layout, output);
        }
        return output;
    }

    void enable(int type, boolean enabled, long threshold) {
        // The number may come from another process.
        if (type >= 0 && type < byType.size()) {
            byType.get(type).configure(enabled, threshold);
        }
    }

    Output exclusive(Layout layout) throws BpfException {
        if (schemas.containsKey(layout.name())) {
            throw new BpfException(
                    "define event type " + layout.name(),
                    "that name is taken",
                    "Give one of the objects another name= or rename its map.");
        }
        return shared(layout);
    }
}
