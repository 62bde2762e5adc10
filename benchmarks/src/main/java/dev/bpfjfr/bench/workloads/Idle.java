package dev.bpfjfr.bench.workloads;

import java.util.concurrent.locks.LockSupport;

/** Does nothing, with as many parked threads as its argument says. */
public final class Idle {
    private Idle() {}

    public static void main(String[] arguments) throws Exception {
        for (int i = Integer.parseInt(arguments[0]); i > 0; i--) {
            Thread thread = new Thread(() -> LockSupport.parkNanos(Long.MAX_VALUE));
            thread.setDaemon(true);
            thread.start();
        }
        Cue.measured(() -> "");
    }
}
