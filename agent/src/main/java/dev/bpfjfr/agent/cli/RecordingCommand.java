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
import picocli.CommandLine.Parameters;

/** What the commands that read a recording share. They need neither privileges nor Linux. */
abstract class RecordingCommand implements Callable<Integer> {
    /** What a command does with the open recording. */
    interface Reading<T> {
        T from(RecordingReader recording) throws RecordingException;
    }

    @Parameters(index = "0", paramLabel = "FILE", description = "A recording, or a JFR repository directory.")
    Path file = Path.of("");

    final ProgramCatalog catalog() throws RecordingException {
        ProgramCatalog catalog = new ProgramCatalog();
        read(catalog);
        return catalog;
    }

    final void read(EventSink sink) throws RecordingException {
        read(1, recording -> {
            recording.read(sink);
            return sink;
        });
    }

    /** Warns of a file that can be read only in part. */
    final <T> T read(int passes, Reading<T> reading) throws RecordingException {
        Path source = UnwrittenRuns.resolve(file);
        try (Progress progress = new Progress(source);
                RecordingReader recording = RecordingReader.open(source, share -> progress.show(share / passes))) {
            String damage = recording.damage();
            if (damage != null) {
                Console.warn(Terminal.harmless(damage));
            }
            return reading.from(recording);
        } catch (OutOfMemoryError e) {
            throw new RecordingException(
                    "Cannot read " + source + ": it does not fit in the heap. Give java a larger -Xmx.");
        }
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
