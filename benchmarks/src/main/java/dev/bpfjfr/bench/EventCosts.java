package dev.bpfjfr.bench;

import dev.bpfjfr.bench.workloads.Drain;
import dev.bpfjfr.bench.workloads.QuickCalls;
import dev.bpfjfr.linux.Architecture;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;

/** What each event or call costs. */
final class EventCosts {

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
        row.ratio("bpfjfr", "hand-written").judge("times the hand-written", 1.3);
        row.estimate("bpfjfr", 0).judge("ns, for 5 M a second", 200);
        row.estimate("bpfjfr", 1).judge("bytes allocated", 1);
    }

    static void method(int repeats) throws Exception {
        String agent = Run.recordingAgent(",method=" + QuickCalls.class.getName() + "#instrumented,threshold=1s");
        Comparison row = new Comparison("method=, a call under the threshold", "ns")
                .add("two nanoTime calls", () -> reported(List.of(), QuickCalls.class, "clock"))
                .add("bpfjfr", () -> reported(List.of(agent), QuickCalls.class, "call"))
                .run(repeats);
        row.ratio("bpfjfr", "two nanoTime calls").judge("times the clock", 3);
    }
}
