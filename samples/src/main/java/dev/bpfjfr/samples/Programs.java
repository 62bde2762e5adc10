package dev.bpfjfr.samples;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.List;

/** Runs external commands and waits for them to exit. */
final class Programs {
    private Programs() {}

    static void run(List<String> command) throws IOException, InterruptedException {
        run(command, Redirect.INHERIT);
    }

    static void quietly(List<String> command) throws IOException, InterruptedException {
        run(command, Redirect.DISCARD);
    }

    /** Deletes in a child process. Freeing a large file is slow, and would be recorded as a stall of this JVM. */
    static void delete(Path file) throws IOException {
        new ProcessBuilder("rm", "--", file.toString())
                .inheritIO()
                .start()
                .onExit()
                .join();
    }

    private static void run(List<String> command, Redirect output) throws IOException, InterruptedException {
        ProcessBuilder builder = new ProcessBuilder(command);
        // A -javaagent in this variable would also start in the load generator.
        builder.environment().remove("JAVA_TOOL_OPTIONS");
        Process process = builder.inheritIO().redirectOutput(output).start();
        if (process.waitFor() != 0) {
            throw new IOException(String.join(" ", command) + " ended with status " + process.exitValue());
        }
    }
}
