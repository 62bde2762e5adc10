package dev.bpfjfr.samples;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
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
