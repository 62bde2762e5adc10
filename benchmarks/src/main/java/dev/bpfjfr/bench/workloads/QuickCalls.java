package dev.bpfjfr.bench.workloads;

/** Reports the nanoseconds of a call to an empty method, or with "clock" of two readings of the clock. */
public final class QuickCalls {
    private static final int CALLS = 5_000_000;

    private QuickCalls() {}

    static long instrumented(long value) {
        return value + 1;
    }

    private static long twoReadings() {
        long first = System.nanoTime();
        return System.nanoTime() - first;
    }

    private static double round(boolean clock) {
        long start = System.nanoTime();
        long sum = 0;
        for (int i = 0; i < CALLS; i++) {
            sum += clock ? twoReadings() : instrumented(i);
        }
        // Using the sum keeps the JIT from eliminating the loop.
        return (double) (System.nanoTime() - start + (sum & 1)) / CALLS;
    }

    public static void main(String[] arguments) throws Exception {
        boolean clock = arguments[0].equals("clock");
        round(clock);
        round(clock);
        Cue.measured(() -> round(clock));
    }
}
