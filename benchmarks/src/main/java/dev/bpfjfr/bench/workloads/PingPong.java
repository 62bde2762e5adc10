package dev.bpfjfr.bench.workloads;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;

/** Two threads that hand one CPU back and forth. Reports how many context switches the kernel counted. */
public final class PingPong {
    private static final int ROUNDS = 300_000;

    private volatile int turn;

    private PingPong() {}

    public static void main(String[] arguments) throws Exception {
        new PingPong().play();
        Cue.measured(() -> new PingPong().play());
    }

    private long play() throws Exception {
        Thread first = Thread.currentThread();
        FutureTask<Long> other = new FutureTask<>(() -> takeTurns(1, first));
        Thread second = new Thread(other);
        second.start();
        return takeTurns(0, second) + other.get();
    }

    private long takeTurns(int mine, Thread other) throws Exception {
        new ProcessBuilder(
                        "taskset",
                        "-p",
                        "1",
                        String.valueOf(Path.of("/proc/thread-self").toRealPath().getFileName()))
                .start()
                .waitFor();
        long before = switches();
        for (int i = 0; i < ROUNDS; i++) {
            while (turn != mine) {
                LockSupport.park();
            }
            turn = 1 - mine;
            LockSupport.unpark(other);
        }
        return switches() - before;
    }

    private static long switches() throws IOException {
        return Long.parseLong(
                Files.readString(Path.of("/proc/thread-self/schedstat")).strip().split(" ", -1)[2]);
    }
}
