package dev.bpfjfr.bench.workloads;

import java.io.IOException;

/** Prints when {@code main} began, on CLOCK_MONOTONIC, which the harness can compare with its own. */
public final class Start {
    private Start() {}

    public static void main(String[] arguments) throws IOException {
        System.out.println(System.nanoTime());
        System.in.read();
    }
}
