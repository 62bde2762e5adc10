package dev.bpfjfr.samples;

/** Plain computing, for long enough that JFR, which samples every 20 ms, is likely to see it. */
final class Receipt {
    private static final int STEPS = 12_000_000;

    @SuppressWarnings("UnusedVariable") // It keeps the compiler from dropping the loop.
    private static volatile long signature;

    private Receipt() {}

    static void sign() {
        long state = 1;
        for (int step = 0; step < STEPS; step++) {
            state = state * 6364136223846793005L + (state >>> 33);
        }
        signature = state;
    }
}
