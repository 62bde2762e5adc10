package dev.bpfjfr.agent.cli;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.agent.console.Console;
import dev.bpfjfr.agent.jvm.recording.Run;
import dev.bpfjfr.agent.jvm.recording.RunList;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Tells of the JVMs that were to write a file and have not, because they were killed or still run. */
final class UnwrittenRuns {
    private UnwrittenRuns() {}

    /** Returns what to read: the file, or a killed JVM's repository if the file has nothing. */
    static Path resolve(Path file) {
        RunList.Snapshot list = RunList.read(file);
        List<Run> runs = list.runs();
        if (runs.isEmpty()) {
            return file;
        }
        for (Run earlier : runs.subList(0, runs.size() - 1)) {
            if (earlier.mayHaveChunks()) {
                warn("An earlier JVM (pid " + earlier.pid() + ") ended without writing " + file + ". "
                        + howToRead(earlier));
            }
        }
        Run last = runs.get(runs.size() - 1);
        if (last.repository() == null) {
            return file;
        } else if (list.ownerIsAlive()) {
            warn("A JVM (pid " + last.pid() + ") is still recording, and writes " + file + " when it ends. "
                    + howToRead(last));
            return file;
        }
        return afterKill(file, last);
    }

    private static Path afterKill(Path file, Run run) {
        String fact = "The last JVM (pid " + run.pid() + ") ended without writing " + file + ". ";
        boolean empty = !Files.isRegularFile(file) || file.toFile().length() == 0;
        String older = empty ? "" : "The file is older than that run, or was cut short. ";
        if (!run.mayHaveChunks()) {
            warn(fact + older + "Its chunks were in " + run.repository() + ", which does not exist here.");
        } else if (empty) {
            warn(fact + "Reading its last minutes from " + run.repository() + ".");
            return requireNonNull(run.repository());
        } else {
            warn(fact + older + howToRead(run));
        }
        return file;
    }

    private static String howToRead(Run run) {
        return "To read its last minutes, name the directory " + run.repository() + " instead.";
    }

    private static void warn(String message) {
        Console.warn(Terminal.harmless(message));
    }
}
