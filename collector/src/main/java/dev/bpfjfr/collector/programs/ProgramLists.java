package dev.bpfjfr.collector.programs;

import dev.bpfjfr.linux.bpf.Attachment;
import dev.bpfjfr.linux.bpf.MapInfo;
import dev.bpfjfr.protocol.catalog.ProgramEvents;
import dev.bpfjfr.protocol.layout.Json;
import dev.bpfjfr.protocol.layout.RecordWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The part of a {@code bpf.Program} event that changes while the program is loaded. What is not known is null. */
record ProgramLists(
        @Nullable List<Attachment> attachments,
        int omittedAttachments,
        @Nullable List<MapInfo> maps) {
    RecordWriter addTo(RecordWriter record) {
        if (attachments != null) {
            record.set(ProgramEvents.OMITTED_ATTACHMENTS, omittedAttachments)
                    .set(ProgramEvents.ATTACHMENTS, Json.objects(attachments, (json, attachment) -> {
                        json.name("kind").value(attachment.kind());
                        json.name("target").value(attachment.target());
                    }));
        }
        if (maps != null) {
            record.set(ProgramEvents.MAPS, Json.objects(maps, (json, map) -> {
                json.name("name").value(map.name());
                json.name("type").value(map.type());
                json.name("size").value(map.maxEntries());
            }));
        }
        return record;
    }
}
