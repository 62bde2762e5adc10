package dev.bpfjfr.bench.workloads;

import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;

/** Threads that are always in a slow call, of up to 20 s. Usage: {@code Naps THREADS SECONDS}. It reports as {@link Storm} does. */
public final class Naps {
    private static final LongAdder NAPS = new LongAdder();

    private Naps() {}

    public static void main(String[] arguments) throws Exception {
        for (int i = Integer.parseInt(arguments[0]); i > 0; i--) {
            Thread thread = new Thread(Naps::keepNapping, "worker-" + i);
            thread.setDaemon(true);
            thread.start();
        }
        Cue.measured(() -> {
            long bytes = Storm.agentBytes();
            long start = System.nanoTime();
            NAPS.reset();
            TimeUnit.SECONDS.sleep(Integer.parseInt(arguments[1]));
            return NAPS.sum() + " " + (System.nanoTime() - start) + " " + (Storm.agentBytes() - bytes);
        });
    }

    private static void keepNapping() {
        while (true) {
            nap();
            NAPS.increment();
        }
    }

    private static void nap() {
        LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(TimeUnit.SECONDS.toNanos(20)));
    }
}
