package dev.bpfjfr.bench.workloads;

import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Sends by the clock, on each of its connections in turn, so that the server's threads sleep and wake for each request.
 * Usage: {@code PacedHttpLoad PORT RATE}. It collects an answer when it next comes to that connection. If the answer is
 * still missing it sends nothing, so a server that cannot keep up shows less work.
 */
public final class PacedHttpLoad {
    static final int CONNECTIONS = 500;

    private final HttpConnection[] connections = new HttpConnection[CONNECTIONS];
    private final boolean[] awaitsAnswer = new boolean[CONNECTIONS];
    private final long intervalNanos;

    private PacedHttpLoad(int port, int rate) throws IOException {
        for (int i = 0; i < CONNECTIONS; i++) {
            connections[i] = new HttpConnection(port, 1000 + i);
        }
        intervalNanos = TimeUnit.SECONDS.toNanos(1) / rate;
    }

    public static void main(String[] arguments) throws Exception {
        Cue.turns(new PacedHttpLoad(Integer.parseInt(arguments[0]), Integer.parseInt(arguments[1]))::turn);
    }

    private Turn turn(long nanos) throws IOException {
        long start = System.nanoTime();
        long sent = 0;
        for (int step = 0; step < nanos / intervalNanos; step++) {
            int i = step % CONNECTIONS;
            LockSupport.parkNanos(start + step * intervalNanos - System.nanoTime());
            if (isFree(i)) {
                connections[i].send();
                awaitsAnswer[i] = true;
                sent++;
            }
        }
        for (int i = 0; i < CONNECTIONS; i++) {
            while (!isFree(i)) {
                LockSupport.parkNanos(intervalNanos);
            }
        }
        return new Turn(sent, 0);
    }

    private boolean isFree(int i) throws IOException {
        awaitsAnswer[i] = awaitsAnswer[i] && !connections[i].receive();
        return !awaitsAnswer[i];
    }
}
