package dev.bpfjfr.bench.workloads;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;

/** Two threads that hand one CPU back and forth. Its work is the context switches that the kernel counted. */
public final class PingPong {
    private static final int ROUNDS_PER_CLOCK_READING = 256;

    private final Thread first = Thread.currentThread();
    private final Thread second = new Thread(new FutureTask<Void>(this::answer));
    private volatile boolean isSecondsTurn;

    private PingPong() {}

    public static void main(String[] arguments) throws Exception {
        PingPong game = new PingPong();
        // The second thread inherits the affinity.
        String tid = String.valueOf(Path.of("/proc/thread-self").toRealPath().getFileName());
        new ProcessBuilder("taskset", "-p", "1", tid).start().waitFor();
        game.second.setDaemon(true);
        game.second.start();
        Cue.turns(game::play);
    }

    private Turn play(long nanos) throws IOException {
        long before = switches();
        for (long end = System.nanoTime() + nanos; System.nanoTime() - end < 0; ) {
            for (int i = 0; i < ROUNDS_PER_CLOCK_READING; i++) {
                isSecondsTurn = true;
                LockSupport.unpark(second);
                while (isSecondsTurn) {
                    LockSupport.park();
                }
            }
        }
        return new Turn(2 * (switches() - before), 0);
    }

    private Void answer() {
        while (true) {
            while (!isSecondsTurn) {
                LockSupport.park();
            }
            isSecondsTurn = false;
            LockSupport.unpark(first);
        }
    }

    private static long switches() throws IOException {
        return Long.parseLong(
                Files.readString(Path.of("/proc/thread-self/schedstat")).strip().split(" ", -1)[2]);
    }
}
