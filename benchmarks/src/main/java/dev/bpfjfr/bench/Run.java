package dev.bpfjfr.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bpfjfr.bench.workloads.Switchable;
import dev.bpfjfr.bench.workloads.Turn;
import dev.bpfjfr.linux.KernelFiles;
import dev.bpfjfr.linux.sys.Syscall;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;

/** A process under measurement. Closing it ends it. */
final class Run implements AutoCloseable {
    static final Path TARGET = Path.of("benchmarks/target").toAbsolutePath();
    static final Path CLASSES = TARGET.resolve("classes");
    static final Path LIBRARIES = TARGET.resolve("lib");
    static final Path SCRATCH = TARGET.resolve("scratch");
    static final Path RECORDING = SCRATCH.resolve("recording.jfr");
    static final Path TOOL_OUTPUT = SCRATCH.resolve("tool.txt");
    static final String JFR = "-XX:StartFlightRecording:filename=" + RECORDING;
    static final Path JDK = Path.of(System.getProperty("java.home"));

    /** Flags for a load generator, which is to leave the CPUs to the server. */
    static final List<String> CLIENT = List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");

    private static final Path JAR = Path.of("agent/target/bpfjfr.jar").toAbsolutePath();
    private static final String AGENT_THREADS = "bpfjfr-.*";
    private static final String COMPILER_THREADS = "C[12] Compiler.*";
    private static final long QUIET_NANOS = 4_000_000;
    private static final long QUIET_MILLIS = 300;

    private final Process process;
    private final BufferedReader output;

    private Run(ProcessBuilder builder) throws IOException {
        process = builder.directory(SCRATCH.toFile()).start();
        output = process.inputReader();
    }

    static String agent(String options) {
        return "-javaagent:" + JAR + (options.isEmpty() ? "" : "=" + options);
    }

    /** The JVM flag for an agent that writes its own recording, and attaches its probes before {@code main} runs. */
    static String recordingAgent(String more) {
        return agent("strict=on,file=" + RECORDING + more);
    }

    static Run java(List<String> flags, String main, Object... arguments) throws IOException {
        return java(JDK, flags, main, arguments);
    }

    static Run java(Path jdk, List<String> flags, String main, Object... arguments) throws IOException {
        return new Run(launcher(jdk, flags, main, arguments).redirectError(ProcessBuilder.Redirect.INHERIT));
    }

    private static ProcessBuilder launcher(Path jdk, List<String> flags, String main, Object... arguments)
            throws IOException {
        // A client that starts beside a recording server must leave that recording alone.
        if (flags.stream().anyMatch(flag -> flag.contains(RECORDING.toString()))) {
            Files.deleteIfExists(RECORDING);
        }
        List<String> command = new ArrayList<>(List.of(jdk.resolve("bin/java").toString(), "-Xlog:jfr+startup=off"));
        command.addAll(List.of("-cp", CLASSES + ":" + LIBRARIES.resolve("*")));
        command.addAll(flags);
        command.add(main);
        Arrays.stream(arguments).map(String::valueOf).forEach(command::add);
        return new ProcessBuilder(command);
    }

    /** Starts one of the command-line tools of {@code bpfjfr.jar}. */
    static Run command(List<String> flags, Object... arguments) throws IOException {
        return new Run(
                launcher(JDK, Stream.concat(flags.stream(), Stream.of("-jar")).toList(), JAR.toString(), arguments)
                        .redirectErrorStream(true));
    }

    static Path findJdk25() throws IOException {
        Process search = new ProcessBuilder("scripts/find-jdk", "25")
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        return Path.of(
                search.inputReader().lines().findFirst().orElseThrow(() -> new IOException("This row needs JDK 25")));
    }

    /** Starts a JVM that takes the commands of {@link Switchable}. */
    static Run switchable(Path jdk, List<String> flags, String main, Object... arguments) throws IOException {
        return new Run(switchableLauncher(jdk, flags, main, arguments).redirectError(ProcessBuilder.Redirect.INHERIT));
    }

    private static ProcessBuilder switchableLauncher(Path jdk, List<String> flags, String main, Object... arguments)
            throws IOException {
        // A compiler thread that ended would take its CPU time along.
        List<String> own = List.of(
                "-XX:-UseDynamicNumberOfCompilerThreads",
                "--add-opens=java.base/java.lang=ALL-UNNAMED",
                "--enable-native-access=ALL-UNNAMED");
        return launcher(
                jdk,
                Stream.concat(own.stream(), flags.stream()).toList(),
                Switchable.class.getName(),
                Stream.concat(Stream.of(main), Stream.of(arguments)).toArray());
    }

    /** Returns once the workload is ready. */
    static Run workload(List<String> flags, Class<?> main, Object... arguments) throws IOException {
        Run run = switchable(JDK, flags, main.getName(), arguments);
        run.await("ready");
        return run;
    }

    /** Likewise, with no capability, so that BPF is refused. */
    static Run unprivilegedWorkload(List<String> flags, Class<?> main, Object... arguments) throws IOException {
        ProcessBuilder builder = switchableLauncher(JDK, flags, main.getName(), arguments);
        builder.command().addAll(0, List.of("setpriv", "--bounding-set=-all"));
        Run run = new Run(builder.redirectError(ProcessBuilder.Redirect.DISCARD));
        run.await("ready");
        return run;
    }

    /**
     * Starts a tracing tool such as perf, with its output in {@link #TOOL_OUTPUT}. Returns once the tool
     * has attached and is idle.
     */
    static Run tool(Object... command) throws IOException, InterruptedException {
        Run run = new Run(
                new ProcessBuilder(Arrays.stream(command).map(String::valueOf).toList())
                        .redirectErrorStream(true)
                        .redirectOutput(TOOL_OUTPUT.toFile()));
        while (run.process.isAlive()
                && run.descriptors().noneMatch(link -> link.matches(".*(perf_event|bpf.link).*"))) {
            Thread.sleep(50);
        }
        if (!run.process.isAlive()) {
            throw new IOException(command[0] + " ended: " + Files.readString(TOOL_OUTPUT));
        }
        awaitQuiet(List.of(run));
        return run;
    }

    private Stream<String> descriptors() {
        return KernelFiles.names(proc("fd")).stream().map(fd -> String.valueOf(KernelFiles.link(proc("fd/" + fd))));
    }

    private String proc(String file) {
        return "/proc/" + pid() + "/" + file;
    }

    long pid() {
        return process.pid();
    }

    /** Waits for an output line that starts with {@code prefix}, and returns the rest of it. */
    String await(String prefix) throws IOException {
        for (String line = output.readLine(); line != null; line = output.readLine()) {
            if (line.startsWith(prefix)) {
                return line.substring(prefix.length()).strip();
            }
        }
        throw new IOException("A workload ended before it said '" + prefix + "'");
    }

    /** Has the workload do its measured part, and returns what it reports. */
    String work() throws IOException {
        return ask("");
    }

    Turn turn(Duration length) throws IOException {
        Turn turn = Turn.parse(ask(String.valueOf(length.toNanos())));
        if (turn.work() == 0) {
            throw new IOException("A workload did no work");
        }
        return turn;
    }

    String ask(String line) throws IOException {
        process.getOutputStream().write((line + "\n").getBytes(UTF_8));
        process.getOutputStream().flush();
        return await("done");
    }

    /** The CPU time of the whole process, including threads that have ended. */
    long cpuNanos() {
        return Syscall.clock(~(int) pid() << 3 | 2);
    }

    static long cpuNanos(List<Run> runs) {
        return runs.stream().mapToLong(Run::cpuNanos).sum();
    }

    /** Waits until the processes use almost no CPU time, which shows that start-up, JIT and draining are over. */
    static void awaitQuiet(List<Run> runs) throws InterruptedException {
        long before;
        int tries = 0;
        do {
            before = cpuNanos(runs);
            Thread.sleep(QUIET_MILLIS);
        } while (cpuNanos(runs) - before > QUIET_NANOS && ++tries < 10);
    }

    /** The CPU time of the agent's own threads. */
    long agentCpuNanos() {
        return threadCpuNanos(AGENT_THREADS);
    }

    /** The CPU time of the JIT compilers' threads. */
    long compilerCpuNanos() {
        return threadCpuNanos(COMPILER_THREADS);
    }

    /** The CPU time of all other threads. */
    long applicationCpuNanos() {
        return cpuNanos() - threadCpuNanos(AGENT_THREADS + "|" + COMPILER_THREADS);
    }

    private long threadCpuNanos(String namePattern) {
        return KernelFiles.names(proc("task")).stream()
                .filter(tid -> String.valueOf(KernelFiles.text(proc("task/" + tid + "/comm")))
                        .matches(namePattern))
                .mapToLong(tid -> Long.parseLong(
                        Objects.requireNonNullElse(KernelFiles.text(proc("task/" + tid + "/schedstat")), "0")
                                .split(" ", -1)[0]))
                .sum();
    }

    /** Whether one of the process's BPF links is on {@code sched_switch}. */
    boolean hooksContextSwitches() {
        return KernelFiles.names(proc("fd")).stream()
                .filter(fd -> String.valueOf(KernelFiles.link(proc("fd/" + fd))).matches(".*bpf.link"))
                .anyMatch(fd -> "sched_switch"
                        .equals(KernelFiles.fields(proc("fdinfo/" + fd)).get("tp_name")));
    }

    double residentMegabytes() {
        return megabytes("VmRSS");
    }

    private double megabytes(String field) {
        return Long.parseLong(KernelFiles.fields(proc("status"))
                        .getOrDefault(field, "0")
                        .replace(" kB", ""))
                * 1024
                / 1e6;
    }

    /**
     * Waits for the process to exit, and returns the elapsed seconds and the peak RSS in megabytes. Nothing reads its
     * output meanwhile, so that must fit in the pipe's buffer.
     */
    double[] toEnd() throws IOException, InterruptedException {
        long start = System.nanoTime();
        double peak = 0;
        while (!process.waitFor(50, TimeUnit.MILLISECONDS)) {
            peak = Math.max(peak, megabytes("VmHWM"));
        }
        if (process.exitValue() != 0) {
            throw new IOException("A run ended with status " + process.exitValue());
        }
        return new double[] {(System.nanoTime() - start) / 1e9, peak};
    }

    /** How many events of the finished recording match. */
    static long count(String type, Predicate<RecordedEvent> wanted) throws IOException {
        long count = 0;
        try (RecordingFile file = new RecordingFile(RECORDING)) {
            while (file.hasMoreEvents()) {
                RecordedEvent event = file.readEvent();
                count += event.getEventType().getName().equals(type) && wanted.test(event) ? 1 : 0;
            }
        }
        return count;
    }

    /** Sends SIGTERM first, so that the process can write its results. */
    @Override
    public void close() {
        process.toHandle().destroy();
        process.onExit()
                .completeOnTimeout(process, 30, TimeUnit.SECONDS)
                .join()
                .destroyForcibly()
                .onExit()
                .join();
    }
}
