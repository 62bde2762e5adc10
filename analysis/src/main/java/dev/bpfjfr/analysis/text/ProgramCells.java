package dev.bpfjfr.analysis.text;

import dev.bpfjfr.analysis.programs.ProgramCatalog;
import dev.bpfjfr.analysis.programs.RecordedProgram;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The text that the command's and the page's tables of programs share. A cell is null if there is nothing to say.
 *
 * @param mostItems how many of a list are named, before the rest are only counted
 */
public record ProgramCells(int mostItems) {
    public static final ProgramCells SHORT = new ProgramCells(3);
    public static final ProgramCells FULL = new ProgramCells(Integer.MAX_VALUE);

    /** The line that stands for the built-in programs. */
    public static @Nullable String builtIn(ProgramCatalog catalog) {
        List<RecordedProgram> programs = catalog.ranked(true);
        Phrase line = Template.BUILT_IN_PROGRAMS.of(programs.size());
        Double share = catalog.share(programs);
        if (share != null) {
            line = Template.BUILT_IN_SHARE.of(line, share);
        }
        if (catalog.hasRuns()) {
            line = Template.BUILT_IN_RUNS.of(
                    line, programs.stream().mapToLong(RecordedProgram::runCount).sum());
        }
        return programs.isEmpty() ? null : English.of(line);
    }

    public @Nullable String attachments(RecordedProgram program) {
        return list(program.attachments(), program.omittedAttachments());
    }

    public @Nullable String holders(RecordedProgram program) {
        return list(
                program.holders().stream()
                        .map(holder -> English.of(Phrases.process(holder.name(), holder.pid(), holder.hostPid())))
                        .toList(),
                0);
    }

    public @Nullable String pins(RecordedProgram program) {
        return list(program.pins(), 0);
    }

    private @Nullable String list(List<String> items, long omitted) {
        List<String> named = items.subList(0, Math.min(items.size(), mostItems));
        String text = Formats.text(String.join(", ", named));
        long more = omitted + items.size() - named.size();
        return items.isEmpty() ? null : more == 0 ? text : English.of(Template.AND_MORE.of(text, more));
    }
}
