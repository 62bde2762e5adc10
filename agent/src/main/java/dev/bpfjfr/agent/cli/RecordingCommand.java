package dev.bpfjfr.agent.cli;

import dev.bpfjfr.agent.emitter.Console;
import dev.bpfjfr.jmc.RecordingException;
import dev.bpfjfr.jmc.Recordings;
import dev.bpfjfr.jmc.programs.ProgramCatalog;
import dev.bpfjfr.jmc.programs.RecordedProgram;
import dev.bpfjfr.linux.Spelling;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Parameters;

/** What the commands that read a recording share. They need neither privileges nor Linux. */
abstract class RecordingCommand implements Callable<Integer> {
    @Parameters(index = "0", paramLabel = "FILE", description = "A recording.")
    Path file = Path.of("");

    @CommandLine.Option(names = "--json", description = "Print JSON.")
    boolean json;

    final ProgramCatalog catalog() throws RecordingException {
        return new ProgramCatalog(load().events());
    }

    final Recordings.Loaded load() throws RecordingException {
        Recordings.Loaded loaded;
        try (Progress progress = new Progress(file)) {
            loaded = Recordings.load(file, progress::show);
        }
        if (loaded.damage() != null) {
            Console.warn(Terminal.harmless(loaded.damage()));
        }
        return loaded;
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
