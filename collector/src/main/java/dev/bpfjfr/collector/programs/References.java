package dev.bpfjfr.collector.programs;

import dev.bpfjfr.protocol.catalog.ProgramEvents;
import dev.bpfjfr.protocol.layout.Json;
import dev.bpfjfr.protocol.layout.RecordWriter;
import java.util.List;

/** The holders and pins that were found for a program. */
record References(List<Holder> holders, List<String> pins) {
    static final References NONE = new References(List.of(), List.of());

    /** An empty list is left absent: no search can tell that other namespaces have none. */
    RecordWriter addTo(RecordWriter record) {
        if (!holders.isEmpty()) {
            record.set(ProgramEvents.HOLDERS, Json.objects(holders, (json, holder) -> {
                json.name("name").value(holder.name());
                json.name("pid").value(holder.pid());
                json.name("hostPid").value(holder.hostPid());
            }));
        }
        if (!pins.isEmpty()) {
            record.set(
                    ProgramEvents.PINS,
                    Json.objects(pins, (json, path) -> json.name("path").value(path)));
        }
        return record;
    }
}
