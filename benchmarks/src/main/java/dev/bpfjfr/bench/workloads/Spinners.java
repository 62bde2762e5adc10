package dev.bpfjfr.bench.workloads;

import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;

/** As many threads as its argument says, which compete for the CPUs. */
public final class Spinners {
    private static final long WAKING_NANOS = 500_000;

    @SuppressWarnings("UnusedVariable") // Written so that the JIT cannot drop the work.
    private static volatile long sink;

    private final LongAdder rounds = new LongAdder();
    private final Phaser phaser = new Phaser(1);
    private long begin;
    private long end;

    private Spinners() {}

    public static void main(String[] arguments) throws Exception {
        // The JIT would get no CPU time among thousands of threads.
        spinUntil(System.nanoTime() + 500_000_000);
        Spinners spinners = new Spinners();
        for (int i = 0; i < Integer.parseInt(arguments[0]); i++) {
            spinners.phaser.register();
            new Thread(spinners::work, "worker-" + i).start();
        }
        Cue.turns(spinners::turn);
    }

    private Turn turn(long nanos) {
        // All threads are awake before any competes with the one that wakes them.
        begin = System.nanoTime() + phaser.getRegisteredParties() * WAKING_NANOS;
        end = begin + nanos;
        phaser.arriveAndAwaitAdvance();
        phaser.arriveAndAwaitAdvance();
        return new Turn(rounds.sumThenReset(), 0);
    }

    private void work() {
        while (true) {
            phaser.arriveAndAwaitAdvance();
            while (System.nanoTime() - begin < 0) {
                LockSupport.parkNanos(begin - System.nanoTime());
            }
            rounds.add(spinUntil(end));
            phaser.arriveAndAwaitAdvance();
        }
    }

    private static long spinUntil(long end) {
        long rounds = 0;
        for (; System.nanoTime() - end < 0; rounds++) {
            compute();
        }
        return rounds;
    }

    private static void compute() {
        long state = 1;
        for (int i = 0; i < 10_000; i++) {
            state = state * 6364136223846793005L + (state >>> 33);
        }
        if (state == 0) {
            sink = state;
        }
    }
}
