package dev.bpfjfr.analysis.programs;

import dev.bpfjfr.analysis.RecordingException;
import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.event.EventSink;
import dev.bpfjfr.protocol.catalog.ProgramEvents;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/** The raw BTF in a recording. It is bulky, so only the command that exports it collects it. */
public final class RecordedBtf implements EventSink {
    private final Map<Long, String> base64ById = new HashMap<>();

    @Override
    public Consumer<Event> forType(String type) {
        return type.equals(ProgramEvents.BTF.name())
                ? event -> base64ById.put(
                        event.numberOr(ProgramEvents.BTF_ID, -1), String.valueOf(event.text(ProgramEvents.BTF_DATA)))
                : IGNORE;
    }

    public byte[] of(RecordedProgram program) throws RecordingException {
        Long id = program.btfDataId();
        String base64 = id == null ? null : base64ById.get(id);
        if (id == null && program.builtIn()) {
            throw new RecordingException(
                    "Cannot find the BTF of program " + program.id() + ": " + RecordedProgram.DETAILS_OMITTED);
        } else if (base64 == null) {
            String problem = id == null
                    ? "it has none, or was gone before it could be read. Record with programs=complete."
                    : "it was in a chunk that this file does not have. Use a dump that reaches back to the program's load.";
            throw new RecordingException("Cannot find the BTF of program " + program.id() + ": " + problem);
        }
        return Base64.getDecoder().decode(base64);
    }
}
