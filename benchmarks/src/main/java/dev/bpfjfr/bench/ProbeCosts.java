package dev.bpfjfr.bench;

import dev.bpfjfr.bench.workloads.Seeks;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.Stream;

/** What it costs to record every system call of one kind. */
final class ProbeCosts {
    private static final int CALLS = 2_000_000;
    private static final String TRACEPOINT = "syscalls:sys_enter_lseek";
    private static final String TYPE = "bpf.tracepoint.syscalls.sys_enter_lseek";
    private static final String UNTRACED = "untraced";

    private ProbeCosts() {}

    static void syscalls(int repeats) throws Exception {
        Comparison row = new Comparison("Record 2 M system calls", "ns of CPU a call", "lost", "with a Java stack")
                .add(UNTRACED, () -> new double[] {seeks(List.of(), CALLS, pid -> List.of()), 0, 0})
                .add("an empty BPF program", ProbeCosts::byEmptyProgram)
                .add("bpfjfr", () -> byAgent("", CALLS))
                .add("bpfjfr, cold", () -> byAgent("", 0))
                .add("bpfjfr stack=off", () -> byAgent(",stack=off", CALLS))
                .add("perf record", () -> byPerf(List.of()))
                .add("bpftrace", ProbeCosts::byBpftrace)
                .add("bpfjfr stack=on", () -> byAgent(",stack=on", CALLS))
                .add("perf record -g", () -> byPerf(List.of("-XX:+PreserveFramePointer"), "-g"))
                .run(repeats);
        for (String trial : List.of("an empty BPF program", "bpfjfr", "bpfjfr, cold", "bpfjfr stack=off")) {
            row.addedRatio(trial, "perf record", UNTRACED).judge("added by " + trial + ", times perf's", 0.3);
        }
        row.addedRatio("bpfjfr", "bpftrace", UNTRACED).judge("added, times bpftrace's", 0.1);
        row.addedRatio("bpfjfr stack=on", "perf record -g", UNTRACED).judge("added with stacks, times perf's", 1);
        for (String trial : List.of("bpfjfr", "bpfjfr, cold", "bpfjfr stack=on")) {
            row.estimate(trial, 1).judge("lost by " + trial, 0);
        }
    }

    private static double[] byEmptyProgram() throws Exception {
        try (EmptyPrograms floor = EmptyPrograms.onSeek()) {
            floor.set(true);
            return new double[] {seeks(List.of(), CALLS, pid -> List.of()), 0, 0};
        }
    }

    private static double[] byAgent(String options, int warmUpCalls) throws Exception {
        // The agent's own recording would drop its oldest events at 250 MB.
        List<String> flags =
                List.of(Run.JFR + ",maxsize=0", Run.agent("strict=on,probe=tracepoint:" + TRACEPOINT + options));
        double nanos = seeks(flags, warmUpCalls, pid -> List.of());
        long[] withStack = new long[1];
        long recorded = Run.count(TYPE, event -> {
            boolean isMeasured = event.getLong("offset") >= Seeks.FIRST_OFFSET;
            withStack[0] += isMeasured && event.hasField("javaStack") && event.getString("javaStack") != null ? 1 : 0;
            return isMeasured;
        });
        return new double[] {nanos, CALLS - recorded, withStack[0]};
    }

    private static double[] byPerf(List<String> flags, String... options) throws Exception {
        double nanos = seeks(
                flags,
                CALLS,
                pid -> Stream.<Object>concat(
                                Stream.of("perf", "record", "-e", TRACEPOINT, "-p", pid), Stream.of(options))
                        .toList());
        long recorded =
                Long.parseLong(Files.readString(Run.TOOL_OUTPUT).replaceFirst("(?s).*\\((\\d+) samples\\).*", "$1"));
        return new double[] {nanos, CALLS - recorded, options.length == 0 ? 0 : recorded};
    }

    private static double[] byBpftrace() throws Exception {
        String print = "tracepoint:" + TRACEPOINT
                + " /pid == %d/ { printf(\"@ %%lu %%d %%d %%ld %%d\\n\", nsecs, tid, args->fd, args->offset, args->whence); }";
        double nanos = seeks(List.of(), CALLS, pid -> List.of("bpftrace", "-e", print.formatted(pid)));
        return new double[] {nanos, CALLS - printedLines(), 0};
    }

    private static long printedLines() throws IOException {
        try (Stream<String> lines = Files.lines(Run.TOOL_OUTPUT)) {
            return lines.filter(line -> line.startsWith("@ ")).count();
        }
    }

    private static double seeks(List<String> flags, int warmUpCalls, LongFunction<List<Object>> tool) throws Exception {
        try (Run app = Run.workload(flags, Seeks.class, CALLS, warmUpCalls)) {
            return Traced.cpuNanos(app, tool.apply(app.pid()), app::work) / CALLS;
        }
    }
}
