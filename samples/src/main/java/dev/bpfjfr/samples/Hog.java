package dev.bpfjfr.samples;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A process called {@code hog} that spins on one CPU until it is closed, or its parent is gone. */
final class Hog implements AutoCloseable {
    private static final String SPIN = "printf hog >/proc/self/comm; echo; while kill -0 $PPID; do :; done";

    private final Process process;

    Hog() throws IOException {
        process = new ProcessBuilder("taskset", "--cpu-list", cpu(), "sh", "-c", SPIN).start();
        if (process.getInputStream().read() < 0) {
            throw new IOException("The hog did not start. It needs taskset, from util-linux.");
        }
    }

    /** The last CPU that this process may use. */
    static String cpu() throws IOException {
        return Files.readAllLines(Path.of("/proc/self/status")).stream()
                .filter(line -> line.startsWith("Cpus_allowed_list:"))
                .findFirst()
                .orElseThrow()
                .replaceAll(".*\\D", "");
    }

    @Override
    public void close() {
        process.destroy();
    }
}
