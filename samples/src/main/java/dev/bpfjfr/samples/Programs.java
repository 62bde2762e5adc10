package dev.bpfjfr.samples;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.List;

/** Runs other programs to their end. */
final class Programs {
    private Programs() {}

    static void run(List<String> command) throws IOException, InterruptedException {
        run(command, Redirect.INHERIT);
    }

    static void quietly(List<String> command) throws IOException, InterruptedException {
        run(command, Redirect.DISCARD);
    }

    /** Freeing a large file takes a while, and would be one more stall of this JVM. */
    static void delete(Path file) throws IOException {
        new ProcessBuilder("rm", "--", file.toString())
                .inheritIO()
                .start()
                .onExit()
                .join();
    }

    private static void run(List<String> command, Redirect output) throws IOException, InterruptedException {
        ProcessBuilder builder = new ProcessBuilder(command);
        // An agent that is named there would start in the load generator too.
        builder.environment().remove("JAVA_TOOL_OPTIONS");
        Process process = builder.inheritIO().redirectOutput(output).start();
        if (process.waitFor() != 0) {
            throw new IOException(String.join(" ", command) + " ended with status " + process.exitValue());
        }
    }
}
