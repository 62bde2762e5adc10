package dev.bpfjfr.bench.workloads;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStreamReader;

/**
 * The workload's side of the protocol with the harness. It prints "ready" after its warm-up, and waits for a line on
 * standard input. It then does the measured work, prints "done" with the result, and waits for another line.
 */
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
