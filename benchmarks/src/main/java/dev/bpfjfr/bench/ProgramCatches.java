package dev.bpfjfr.bench;

import dev.bpfjfr.bench.workloads.Idle;
import dev.bpfjfr.bench.workloads.Loader;
import java.io.BufferedReader;
import java.util.List;

/** How many short-lived BPF programs are recorded in full when the agent has no fentry hook to copy them. */
final class ProgramCatches {
    private static final int PROGRAMS = 300;

    private ProgramCatches() {}

    static void programs(int repeats) throws Exception {
        for (int micros : new int[] {0, 100, 1000, 10_000}) {
            Comparison row = new Comparison("Programs that live " + micros + " us", "of " + PROGRAMS + " caught")
                    .add("perf record", () -> byPerf(micros))
                    .add("bpfjfr", () -> byAgent(micros))
                    .run(repeats);
            row.difference("perf record", "bpfjfr", 0).judge("fewer than perf", 0);
        }
    }

    private static double[] byAgent(int micros) throws Exception {
        try (Run loader = Run.workload(List.of(), Loader.class, PROGRAMS, micros);
                Run app = Run.workload(List.of(Run.recordingAgent("")), Idle.class, 0)) {
            Traced.cpuNanos(app, List.of(), loader::work);
        }
        if (Run.count(
                        "bpf.Feature",
                        feature -> "programs-copy".equals(feature.getString("feature")) && feature.getBoolean("active"))
                > 0) {
            System.out.println("  (this kernel has fentry, so the agent did not poll alone)");
        }
        return new double[] {
            Run.count(
                    "bpf.ProgramLoad",
                    load -> Loader.NAME.equals(load.getString("programName")) && load.getBoolean("complete"))
        };
    }

    private static double[] byPerf(int micros) throws Exception {
        try (Run loader = Run.workload(List.of(), Loader.class, PROGRAMS, micros)) {
            Traced.cpuNanos(loader, List.of("perf", "record", "-e", "dummy", "-p", loader.pid()), loader::work);
        }
        Process report = new ProcessBuilder("perf", "report", "-i", "perf.data", "--header-only", "--stdio")
                .directory(Run.SCRATCH.toFile())
                .start();
        try (BufferedReader header = report.inputReader()) {
            return new double[] {
                header.lines()
                        .filter(line -> line.contains("bpf_prog_info") && line.contains(Loader.NAME))
                        .count()
            };
        }
    }
}
