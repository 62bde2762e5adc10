package dev.bpfjfr.it.support;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.linux.KernelFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

/** A process that a test started. Closing it ends it. */
public final class Child implements AutoCloseable {
    public record Result(int status, String out, String err) {
        /** Fails unless the process succeeded and wrote nothing to standard error. */
        public String quietOutput() {
            assertThat(err).as("standard error; standard output was: " + out).isEmpty();
            assertThat(status).as("exit status; standard output was: " + out).isZero();
            return out;
        }
    }

    private static final Duration PATIENCE = Duration.ofMinutes(8);

    private final Process process;
    private final Path out;
    private final Path err;
    private int awaitedUpTo;
    private Child companion;

    public Child(Path directory, List<String> command) throws IOException {
        out = Files.createTempFile(directory, "out", ".txt");
        err = Files.createTempFile(directory, "err", ".txt");
        ProcessBuilder builder = new ProcessBuilder(command).directory(directory.toFile());
        builder.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
        process =
                builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
    }

    public static Result run(Path directory, Object... command) throws Exception {
        try (Child child =
                new Child(directory, Arrays.stream(command).map(String::valueOf).toList())) {
            return child.finish();
        }
    }

    public static void await(Callable<Boolean> condition) throws Exception {
        Instant deadline = Instant.now().plus(PATIENCE);
        while (!condition.call()) {
            assertThat(Instant.now()).as("waiting for a condition").isBefore(deadline);
            Thread.sleep(20);
        }
    }

    /** What each of its descriptors refers to. */
    public List<String> descriptors() {
        String folder = "/proc/" + pid() + "/fd/";
        return KernelFiles.names(folder).stream()
                .map(fd -> KernelFiles.link(folder + fd))
                .toList();
    }

    /** The directory in /proc of its thread of that name, or else of its companion's. */
    public String thread(String name) {
        String tasks = "/proc/" + pid() + "/task/";
        return KernelFiles.names(tasks).stream()
                .map(tid -> tasks + tid)
                .filter(task -> name.equals(KernelFiles.text(task + "/comm")))
                .findFirst()
                .orElseGet(() ->
                        Objects.requireNonNull(companion, "no thread " + name).thread(name));
    }

    /** @param thread its directory in /proc */
    public static int niceOf(String thread) {
        String stat = KernelFiles.text(thread + "/stat");
        return Integer.parseInt(stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1)[16]);
    }

    public long pid() {
        return process.pid();
    }

    /** Waits for the next such line, and returns the lines between the last awaited one and it. */
    public List<String> awaitLine(String line) throws Exception {
        Instant deadline = Instant.now().plus(PATIENCE);
        while (true) {
            boolean alive = process.isAlive();
            String news = Files.readString(out).substring(awaitedUpTo);
            int found = news.indexOf(line + "\n");
            if (found >= 0) {
                awaitedUpTo += found + line.length() + 1;
                return news.substring(0, found).lines().toList();
            }
            assertThat(alive && Instant.now().isBefore(deadline))
                    .as("waiting for '%s' after: %s%s", line, news, Files.readString(err))
                    .isTrue();
            Thread.sleep(10);
        }
    }

    public void freezeFor(long millis) throws Exception {
        freeze();
        Thread.sleep(millis);
        thaw();
    }

    /** Returns when all its threads have stopped. */
    public void freeze() throws Exception {
        signal("STOP");
        String tasks = "/proc/" + pid() + "/task/";
        while (!KernelFiles.names(tasks).stream()
                .allMatch(tid -> KernelFiles.fields(tasks + tid + "/status")
                        .getOrDefault("State", "T")
                        .startsWith("T"))) {
            Thread.sleep(5);
        }
    }

    public void thaw() throws Exception {
        signal("CONT");
    }

    private void signal(String name) throws Exception {
        run(out.getParent(), "sh", "-c", "kill -" + name + " " + pid()).quietOutput();
    }

    public void resume() throws IOException {
        process.getOutputStream().write('\n');
        process.getOutputStream().flush();
    }

    /** As Ctrl-C does. */
    public Result interrupt() throws Exception {
        signal("INT");
        return await();
    }

    /** Adds a process that ends by itself when this one does. Waiting for this one, or closing it, covers both. */
    void accompany(Child other) {
        companion = other;
    }

    public Result terminate() throws Exception {
        // Unlike Process.destroy(), this leaves standard input open, so only the signal can end the process.
        process.toHandle().destroy();
        return await();
    }

    public Result kill() throws Exception {
        process.toHandle().destroyForcibly();
        return await();
    }

    /** Closes its standard input, which ends any pause, and waits for it. */
    public Result finish() throws Exception {
        process.getOutputStream().close();
        return await();
    }

    private Result await() throws Exception {
        if (!process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
            // A JVM answers with a thread dump, which shows where it hangs.
            signal("QUIT");
            process.waitFor(10, TimeUnit.SECONDS);
            throw new AssertionError("The process did not end: " + Files.readString(err) + Files.readString(out));
        }
        if (companion != null) {
            companion.finish().quietOutput();
        }
        return new Result(process.exitValue(), Files.readString(out), Files.readString(err));
    }

    @Override
    public void close() {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly().onExit().join();
        if (companion != null) {
            companion.close();
        }
    }
}
