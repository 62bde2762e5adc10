package dev.bpfjfr.collector.core;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.protocol.layout.Layout;
import dev.bpfjfr.protocol.messages.Emitter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The event types that have been declared. */
final class Outputs {
    private final Emitter emitter;
    private final boolean trustsJvm;
    private final List<Output> byType = new ArrayList<>();
    private final Map<Layout, Output> byLayout = new HashMap<>();
    private final Map<String, Layout> schemas = new HashMap<>();

    /** @param trustsJvm false for a JVM in another process, which may ask for fewer events but never for more */
    Outputs(Emitter emitter, boolean trustsJvm) {
        this.trustsJvm = trustsJvm;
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

    void enable(int type, boolean enabled, long threshold, boolean thresholdIsSet) {
        // The number may come from another process.
        if (type >= 0 && type < byType.size()) {
            Output output = byType.get(type);
            output.configure(
                    enabled,
                    trustsJvm ? threshold : Math.max(threshold, output.layout().threshold()),
                    thresholdIsSet);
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
