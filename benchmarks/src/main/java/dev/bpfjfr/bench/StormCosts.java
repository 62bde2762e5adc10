package dev.bpfjfr.bench;

import dev.bpfjfr.bench.workloads.Naps;
import dev.bpfjfr.bench.workloads.Storm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Whether the agent's budget holds, with no options, under floods of stalls. */
final class StormCosts {
    private static final String SAMPLING =
            Run.agent("file=" + Run.RECORDING + ",method=" + Naps.class.getName() + "#nap");

    private interface Launcher {
        Run start(String flag) throws IOException;
    }

    private StormCosts() {}

    static void storms(int repeats) throws Exception {
        storm("spin", 16, 20, repeats);
        storm("spin", 2000, 20, repeats);
        storm("spin", 2000, 45, repeats);
        storm("sockets", 500, 20, repeats);
        storm("sockets", 500, 45, repeats);
    }

    /** The same budget holds without BPF. */
    static void sampling(int repeats) throws Exception {
        for (int threads : new int[] {16, 10_000}) {
            storm(
                    "naps",
                    threads,
                    45,
                    repeats,
                    flag -> Run.unprivilegedWorkload(List.of(flag), Naps.class, threads, 45),
                    SAMPLING);
        }
    }

    private static void storm(String kind, int threads, int seconds, int repeats) throws Exception {
        storm(
                kind,
                threads,
                seconds,
                repeats,
                flag -> Run.workload(List.of(flag), Storm.class, kind, threads, seconds),
                Run.recordingAgent(""));
    }

    private static void storm(
            String kind, int threads, int plannedSeconds, int repeats, Launcher launcher, String agent)
            throws Exception {
        Comparison row = new Comparison(
                        "Storm " + kind + " " + threads + " for " + plannedSeconds + " s",
                        "k of work a second",
                        "MB recorded a minute",
                        "of them kernel.*",
                        "% of a core in the agent's threads",
                        "MB/s allocated there")
                .add("JFR alone", () -> measure(launcher, Run.JFR))
                .add("bpfjfr", () -> measure(launcher, agent))
                .run(repeats);
        Comparison.judge("MB of kernel.* a minute", row.median("bpfjfr", 2), 10);
        Comparison.judge("% of a core", row.median("bpfjfr", 3), 2);
        Comparison.judge("MB/s allocated", row.median("bpfjfr", 4), 1);
    }

    private static double[] measure(Launcher launcher, String flag) throws Exception {
        String[] result;
        long cpuNanos;
        try (Run app = launcher.start(flag)) {
            Run.awaitQuiet(List.of(app));
            long before = app.agentCpuNanos();
            result = app.work().split(" ", -1);
            cpuNanos = app.agentCpuNanos() - before;
        }
        double seconds = Long.parseLong(result[1]) / 1e9;
        return new double[] {
            Long.parseLong(result[0]) / 1e3 / seconds,
            Files.size(Run.RECORDING) / 1e6 * 60 / seconds,
            kernelBytes() / 1e6 * 60 / seconds,
            cpuNanos / 1e7 / seconds,
            Long.parseLong(result[2]) / 1e6 / seconds
        };
    }

    /** Only the JDK's tool tells the size of events. A line of it has a type, a count and a size. */
    private static long kernelBytes() throws IOException {
        Path tool = Path.of(System.getProperty("java.home"), "bin", "jfr");
        return new ProcessBuilder(tool.toString(), "summary", Run.RECORDING.toString())
                .start()
                .inputReader()
                .lines()
                .map(String::strip)
                .filter(line -> line.startsWith("kernel."))
                .mapToLong(line -> Long.parseLong(line.split(" +", -1)[2]))
                .sum();
    }
}
