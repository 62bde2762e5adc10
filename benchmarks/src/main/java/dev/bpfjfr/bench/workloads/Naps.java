package dev.bpfjfr.bench.workloads;

import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;

/** As many threads as its argument says, which are always in a slow call, of up to 20 s. */
public final class Naps {
    private static final LongAdder NAPS = new LongAdder();

    private Naps() {}

    public static void main(String[] arguments) throws Exception {
        for (int i = Integer.parseInt(arguments[0]); i > 0; i--) {
            Thread thread = new Thread(Naps::keepNapping, "worker-" + i);
            thread.setDaemon(true);
            thread.start();
        }
        Cue.turns(nanos -> {
            NAPS.reset();
            TimeUnit.NANOSECONDS.sleep(nanos);
            return new Turn(NAPS.sum(), 0);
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
