package dev.bpfjfr.it.apps;

import java.util.function.IntUnaryOperator;

/** Computes in methods that each call the next, so that a sample shows whether a frame is missing or made up. */
public final class Ladder {
    private static final IntUnaryOperator[] SMALL = {x -> x + 1, x -> x * 3, x -> x ^ 5, x -> x - 7};

    private final byte[] from = new byte[2048];
    private final byte[] to = new byte[2048];
    private double sum;

    static void climbFor(int millis) {
        Ladder ladder = new Ladder();
        // Time on the CPU would be better, but asking for it is a system call.
        for (long end = System.nanoTime() + millis * 1_000_000L; System.nanoTime() < end; ) {
            ladder.rung1(40);
        }
    }

    private void rung1(int rounds) {
        for (int i = 0; i < rounds; i++) {
            sum += rung2(i);
        }
    }

    private double rung2(int x) {
        System.arraycopy(from, x & 7, to, 0, 256 + x);
        return rung3(SMALL[x & 3].applyAsInt(x)) + rung3(x);
    }

    private double rung3(int x) {
        return Math.log(x + 100) + rung4(x);
    }

    private synchronized int rung4(int x) {
        int hash = x;
        for (int i = 0; i < 16; i++) {
            hash = 31 * hash + to[i];
        }
        return hash + new int[(x & 15) + 1].length;
    }
}
