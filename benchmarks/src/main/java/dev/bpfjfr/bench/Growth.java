package dev.bpfjfr.bench;

import dev.bpfjfr.bench.workloads.Idle;
import dev.bpfjfr.bench.workloads.Loader;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Checks that cost grows at most linearly: ten times the work must not cost more than ten times as much. */
final class Growth {
    private static final int SECONDS = 4;

    private interface Sized {
        double[] run(int size) throws Exception;
    }

    private Growth() {}

    static void growth(int repeats) throws Exception {
        compare("threads", 1000, "ms of the agent's CPU a second", Growth::threads, repeats);
        compare("BPF programs", 500, "ms of CPU to take them in", Growth::programs, repeats);
        compare("probes", 10, "ms to main", Growth::probes, repeats);
    }

    private static void compare(String what, int usual, String unit, Sized trial, int repeats) throws Exception {
        String few = usual + " " + what;
        String many = 10 * usual + " " + what;
        Comparison row = new Comparison("Growth with " + what, unit)
                .add(few, () -> trial.run(usual))
                .add(many, () -> trial.run(10 * usual))
                .run(repeats);
        row.ratio(many, few).judge("times as much", 10);
    }

    private static double[] threads(int count) throws Exception {
        try (Run app = Run.workload(List.of(Run.recordingAgent("")), Idle.class, count)) {
            Thread.sleep(2000);
            long before = app.agentCpuNanos();
            TimeUnit.SECONDS.sleep(SECONDS);
            return new double[] {(app.agentCpuNanos() - before) / 1e6 / SECONDS};
        }
    }

    private static double[] programs(int count) throws Exception {
        try (Run loader = Run.workload(List.of(), Loader.class, count, -1);
                Run app = Run.workload(List.of(Run.recordingAgent("")), Idle.class, 0)) {
            return new double[] {Traced.cpuNanos(app, List.of(), loader::work) / 1e6};
        }
    }

    private static double[] probes(int count) throws Exception {
        return StartCosts.toMain(Run.recordingAgent(",probe=rawtracepoint:sched_process_exec".repeat(count)));
    }
}
