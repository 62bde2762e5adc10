package dev.bpfjfr.analysis.page;

import com.google.gson.stream.JsonWriter;
import dev.bpfjfr.analysis.programs.ProgramCatalog;
import dev.bpfjfr.analysis.programs.RecordedProgram;
import dev.bpfjfr.analysis.text.English;
import dev.bpfjfr.analysis.text.Formats;
import dev.bpfjfr.analysis.text.Phrases;
import dev.bpfjfr.analysis.text.ProgramCells;
import dev.bpfjfr.protocol.layout.Json;
import java.io.IOException;
import java.util.List;

/** The page's tables of BPF programs. */
final class ProgramData {
    private static final int MOST_PROGRAMS = 1000;

    private ProgramData() {}

    /** @param share of the most that it would write */
    static void writeMembers(JsonWriter out, ProgramCatalog catalog, double share) throws IOException {
        List<RecordedProgram> programs = catalog.ranked(false);
        long limit = (long) (share * MOST_PROGRAMS);
        out.name("programCount").value(programs.size());
        writePrograms(
                out.name("programs"), catalog, programs.stream().limit(limit).toList());
        out.name("builtInSummary").value(ProgramCells.builtIn(catalog));
        writePrograms(
                out.name("builtInPrograms"),
                catalog,
                catalog.ranked(true).stream().limit(limit).toList());
    }

    private static void writePrograms(JsonWriter out, ProgramCatalog catalog, List<RecordedProgram> programs)
            throws IOException {
        Json.writeObjects(out, programs, (json, program) -> {
            json.name("id").value(program.id());
            json.name("name").value(program.name() == null ? null : Formats.name(program.name()));
            json.name("type").value(program.type());
            json.name("loader").value(English.ofNullable(Phrases.loader(program)));
            json.name("gone").value(program.unloadedAt() != null);
            json.name("share").value(catalog.share(program));
            json.name("runs").value(catalog.hasRuns() ? (Long) program.runCount() : null);
            json.name("runNanos").value(program.runNanos());
            json.name("attachments").value(ProgramCells.SHORT.attachments(program));
            json.name("holders").value(ProgramCells.SHORT.holders(program));
            json.name("pins").value(ProgramCells.SHORT.pins(program));
        });
    }
}
