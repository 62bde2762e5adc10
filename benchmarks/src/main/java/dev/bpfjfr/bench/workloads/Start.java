package dev.bpfjfr.bench.workloads;

import java.io.IOException;

/** Prints when {@code main} began, on the clock that all processes share. */
public final class Start {
    private Start() {}

    public static void main(String[] arguments) throws IOException {
        System.out.println(System.nanoTime());
        System.in.read();
    }
}
