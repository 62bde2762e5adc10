package dev.bpfjfr.bench;

import dev.bpfjfr.bench.workloads.Drain;
import dev.bpfjfr.bench.workloads.QuickCalls;
import dev.bpfjfr.bench.workloads.Seeks;
import dev.bpfjfr.linux.Architecture;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.Stream;

/** What each event or call costs. */
final class EventCosts {
    private static final int CALLS = 2_000_000;
    private static final String TRACEPOINT = "syscalls:sys_enter_lseek";

    private EventCosts() {}

    private static double[] reported(List<String> flags, Class<?> main, String argument) throws IOException {
        try (Run run = Run.workload(flags, main, argument)) {
            return Arrays.stream(run.work().split(" ", -1))
                    .mapToDouble(Double::parseDouble)
                    .toArray();
        }
    }

    static void drain(int repeats) throws Exception {
        String load = ",load="
                + Run.TARGET.resolve("bpf/" + Architecture.current().machine() + "/burst.bpf.o") + ",var.target_pid=%p";
        Comparison row = new Comparison("Drain a 64-byte record into JFR", "ns", "bytes allocated")
                .add("hand-written", () -> reported(List.of(Run.JFR), Drain.class, "hand"))
                .add("bpfjfr", () -> reported(List.of(Run.recordingAgent(load)), Drain.class, "agent"))
                .run(repeats);
        Comparison.judge("times the hand-written", row.median("bpfjfr") / row.median("hand-written"), 1.3);
        Comparison.judge("ns, for 5 M a second", row.median("bpfjfr"), 200);
        Comparison.judge("bytes allocated", row.median("bpfjfr", 1), 1);
    }

    static void syscalls(int repeats) throws Exception {
        String print = "tracepoint:" + TRACEPOINT
                + " /pid == %d/ { printf(\"@ %%lu %%d %%d %%ld %%d\\n\", nsecs, tid, args->fd, args->offset, args->whence); }";
        Comparison row = new Comparison("Record 2 M system calls", "ns of CPU a call", "lost")
                .add("untraced", () -> new double[] {seeks(List.of(), pid -> List.of()), 0})
                .add("bpfjfr", () -> new double[] {
                    seeks(List.of(Run.recordingAgent(",probe=tracepoint:" + TRACEPOINT)), pid -> List.of()),
                    CALLS
                            - Run.count(
                                    "bpf.tracepoint.syscalls.sys_enter_lseek",
                                    event -> event.getLong("offset") >= Seeks.FIRST_OFFSET)
                })
                .add("perf record", () -> new double[] {
                    seeks(List.of(), pid -> List.of("perf", "record", "-e", TRACEPOINT, "-p", pid)),
                    CALLS
                            - Long.parseLong(Files.readString(Run.SCRATCH.resolve("tool.txt"))
                                    .replaceFirst("(?s).*\\((\\d+) samples\\).*", "$1"))
                })
                .add("bpftrace", () -> new double[] {
                    seeks(List.of(), pid -> List.of("bpftrace", "-e", print.formatted(pid))), CALLS - printedLines()
                })
                .run(repeats);
        double base = row.median("untraced");
        double added = row.median("bpfjfr") - base;
        Comparison.judge("added, times perf's", added / (row.median("perf record") - base), 0.3);
        Comparison.judge("added, times bpftrace's", added / (row.median("bpftrace") - base), 0.1);
        Comparison.judge("lost", row.median("bpfjfr", 1), 0);
    }

    private static long printedLines() throws IOException {
        try (Stream<String> lines = Files.lines(Run.SCRATCH.resolve("tool.txt"))) {
            return lines.filter(line -> line.startsWith("@ ")).count();
        }
    }

    private static double seeks(List<String> flags, LongFunction<List<Object>> tool) throws Exception {
        try (Run app = Run.workload(flags, Seeks.class, CALLS)) {
            return Traced.cpuNanos(app, tool.apply(app.pid()), app::work) / CALLS;
        }
    }

    static void method(int repeats) throws Exception {
        String agent = Run.recordingAgent(",method=" + QuickCalls.class.getName() + "#instrumented,threshold=1s");
        Comparison row = new Comparison("method=, a call under the threshold", "ns")
                .add("two nanoTime calls", () -> reported(List.of(), QuickCalls.class, "clock"))
                .add("bpfjfr", () -> reported(List.of(agent), QuickCalls.class, "call"))
                .run(repeats);
        Comparison.judge("times the clock", row.median("bpfjfr") / row.median("two nanoTime calls"), 3);
    }
}
