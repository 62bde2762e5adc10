package dev.bpfjfr.agent.cli;

import dev.bpfjfr.agent.console.Console;
import dev.bpfjfr.analysis.RecordingException;
import dev.bpfjfr.analysis.event.EventSink;
import dev.bpfjfr.analysis.programs.ProgramCatalog;
import dev.bpfjfr.analysis.programs.RecordedProgram;
import dev.bpfjfr.analysis.reader.RecordingReader;
import dev.bpfjfr.linux.Spelling;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Parameters;

/** What the commands that read a recording share. They need neither privileges nor Linux. */
abstract class RecordingCommand implements Callable<Integer> {
    @Parameters(index = "0", paramLabel = "FILE", description = "A recording, or a JFR repository directory.")
    Path file = Path.of("");

    @CommandLine.Option(names = "--json", description = "Print JSON.")
    boolean json;

    final ProgramCatalog catalog() throws RecordingException, InterruptedException {
        ProgramCatalog catalog = new ProgramCatalog();
        read(catalog);
        return catalog;
    }

    /** Returns what is wrong with a file that could be read only in part, after warning of it; else null. */
    final @Nullable String read(EventSink sink) throws RecordingException, InterruptedException {
        String damage;
        Path source = UnwrittenRuns.resolve(file);
        try (Progress progress = new Progress(source)) {
            damage = RecordingReader.read(source, sink, progress::show);
        }
        if (damage != null) {
            Console.warn(Terminal.harmless(damage));
        }
        return damage;
    }

    /** Of several programs with one name, the costliest. */
    final RecordedProgram choose(ProgramCatalog catalog, String idOrName) throws RecordingException {
        List<RecordedProgram> found = catalog.find(idOrName);
        if (found.isEmpty()) {
            List<String> names = catalog.ranked().stream()
                    .map(RecordedProgram::name)
                    .filter(Objects::nonNull)
                    .toList();
            throw new RecordingException(
                    "Cannot find program '" + idOrName + "' in " + file + ": it has none with that name or id. "
                            + Spelling.didYouMean(idOrName, names) + "The 'programs' command lists them.");
        } else if (found.size() > 1) {
            Console.warn(found.size() + " programs have that name. This is id "
                    + found.get(0).id() + ", the costliest; give an id for another.");
        }
        return found.get(0);
    }
}
