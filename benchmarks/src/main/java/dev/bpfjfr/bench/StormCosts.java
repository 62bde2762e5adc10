package dev.bpfjfr.bench;

import dev.bpfjfr.bench.workloads.Naps;
import dev.bpfjfr.bench.workloads.SocketReaders;
import dev.bpfjfr.bench.workloads.Spinners;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;

/** Whether the agent's budget holds, with no options, under floods of stalls. */
final class StormCosts {
    private static final int SECONDS = 40;
    private static final String SAMPLING =
            Run.agent("file=" + Run.RECORDING + ",method=" + Naps.class.getName() + "#nap");

    private StormCosts() {}

    static void storms(int repeats) throws Exception {
        storm(Spinners.class, 16, repeats);
        storm(Spinners.class, 2000, repeats);
        storm(SocketReaders.class, 500, repeats);
    }

    /** The same budget holds without BPF. */
    static void sampling(int repeats) throws Exception {
        for (int threads : new int[] {16, 10_000}) {
            storm(
                    threads + " Naps without BPF",
                    repeats,
                    () -> Run.unprivilegedWorkload(List.of(SAMPLING), Naps.class, threads));
        }
    }

    private static void storm(Class<?> workload, int threads, int repeats) throws Exception {
        storm(
                threads + " " + workload.getSimpleName(),
                repeats,
                () -> Run.workload(List.of(Run.recordingAgent("")), workload, threads));
    }

    private static void storm(String title, int repeats, Callable<Run> launcher) throws Exception {
        Comparison row = new Comparison(
                        title,
                        "MB recorded a minute",
                        "of them kernel.*",
                        "% of a core in the agent's threads",
                        "in the first half",
                        "MB/s allocated there")
                .add("bpfjfr", () -> measure(launcher))
                .run(repeats);
        row.estimate("bpfjfr", 1).judge("MB of kernel.* a minute", 10);
        row.estimate("bpfjfr", 2).judge("% of a core", 2);
        row.estimate("bpfjfr", 4).judge("MB/s allocated", 1);
    }

    private static double[] measure(Callable<Run> launcher) throws Exception {
        long[] cpuNanos = new long[3];
        long bytes;
        double seconds;
        try (Run app = launcher.call()) {
            Run.awaitQuiet(List.of(app));
            bytes = -Long.parseLong(app.ask("!allocated"));
            long start = System.nanoTime();
            cpuNanos[0] = app.agentCpuNanos();
            for (int half = 1; half <= 2; half++) {
                app.turn(Duration.ofSeconds(SECONDS / 2));
                cpuNanos[half] = app.agentCpuNanos();
            }
            bytes += Long.parseLong(app.ask("!allocated"));
            seconds = (System.nanoTime() - start) / 1e9;
        }
        return new double[] {
            Files.size(Run.RECORDING) / 1e6 * 60 / seconds,
            kernelBytes() / 1e6 * 60 / seconds,
            (cpuNanos[2] - cpuNanos[0]) / 1e7 / seconds,
            2 * (cpuNanos[1] - cpuNanos[0]) / 1e7 / seconds,
            bytes / 1e6 / seconds
        };
    }

    /** Only the JDK's tool tells the size of events. A line of it has a type, a count and a size. */
    private static long kernelBytes() throws IOException {
        Path tool = Run.JDK.resolve("bin/jfr");
        return new ProcessBuilder(tool.toString(), "summary", Run.RECORDING.toString())
                .start()
                .inputReader()
                .lines()
                .map(String::strip)
                .filter(line -> line.startsWith("kernel."))
                .mapToLong(line -> Long.parseLong(line.split(" +", -1)[2]))
                .reduce(Long::sum)
                .orElseThrow(() -> new IOException("jfr summary shows no kernel.* event"));
    }
}
