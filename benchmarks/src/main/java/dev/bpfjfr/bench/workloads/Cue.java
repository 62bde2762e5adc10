package dev.bpfjfr.bench.workloads;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStreamReader;

/** A workload says when it has warmed up, works on a line from the harness, says when it is done, and ends on another. */
final class Cue {
    interface Work {
        /** Returns what to report. */
        Object run() throws Exception;
    }

    private static final BufferedReader HARNESS = new BufferedReader(new InputStreamReader(System.in, UTF_8));

    private Cue() {}

    static void measured(Work work) throws Exception {
        System.out.println("ready");
        HARNESS.readLine();
        System.out.println("done " + work.run());
        HARNESS.readLine();
    }
}
