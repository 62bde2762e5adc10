package dev.bpfjfr.bench.workloads;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStreamReader;

/**
 * The workload's side of the protocol with the harness. It prints "ready", and then does its work once for each line on
 * standard input, after which it prints "done" with the result.
 */
final class Cue {
    interface Work {
        /** Returns what to report. */
        Object run() throws Exception;
    }

    interface TimedWork {
        Turn run(long nanos) throws Exception;
    }

    private interface Answer {
        Object to(String line) throws Exception;
    }

    private Cue() {}

    static void measured(Work work) throws Exception {
        answer(line -> work.run());
    }

    /** Each line gives the length of a turn. The workload rests between turns. */
    static void turns(TimedWork work) throws Exception {
        answer(line -> work.run(Long.parseLong(line)).format());
    }

    private static void answer(Answer answer) throws Exception {
        BufferedReader harness = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        System.out.println("ready");
        for (String line = harness.readLine(); line != null; line = harness.readLine()) {
            System.out.println("done " + answer.to(line));
        }
    }
}
