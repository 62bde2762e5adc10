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
        Path source = file;
        for (int i = 0; i < runs.size(); i++) {
            Run run = runs.get(i);
            String jvm = "(pid " + run.pid() + ")";
            if (i < runs.size() - 1 && run.mayHaveChunks()) {
                warn("An earlier JVM " + jvm + " ended without writing " + file + ". " + howToRead(run));
            } else if (i < runs.size() - 1 || run.repository() == null) {
                continue;
            } else if (list.ownerIsAlive()) {
                warn("A JVM " + jvm + " is still recording, and writes " + file + " when it ends. " + howToRead(run));
            } else {
                source = afterKill(file, run, "The last JVM " + jvm + " ended without writing " + file + ". ");
            }
        }
        return source;
    }

    private static Path afterKill(Path file, Run run, String fact) {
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
