package dev.bpfjfr.bench;

import java.util.List;
import java.util.concurrent.Callable;

/** Measures a process together with the tool that traces it. */
final class Traced {
    private Traced() {}

    /**
     * The CPU time that the process and the tool use for the work, from the end of their start-up until both are idle
     * again.
     *
     * @param tool the tool's command line, or empty for none
     */
    static double cpuNanos(Run traced, List<Object> tool, Callable<?> work) throws Exception {
        try (Run peer = tool.isEmpty() ? null : Run.tool(tool.toArray())) {
            List<Run> all = peer == null ? List.of(traced) : List.of(traced, peer);
            Run.awaitQuiet(all);
            long before = Run.cpuNanos(all);
            work.call();
            Run.awaitQuiet(all);
            return Run.cpuNanos(all) - before;
        }
    }
}
