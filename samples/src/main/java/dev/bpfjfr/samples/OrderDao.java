package dev.bpfjfr.samples;

import java.io.IOException;
import java.net.Socket;
import java.time.Duration;

/** Sends one query for each line of an order. Every answer comes far too soon for JFR's socket event. */
final class OrderDao implements AutoCloseable {
    private static final int LINES = 200;

    private final Socket connection;

    OrderDao() throws IOException {
        connection = Peer.connect("database", Duration.ofNanos(250_000));
    }

    long lines() throws IOException {
        ThreadClock start = ThreadClock.now();
        for (int line = 0; line < LINES; line++) {
            connection.getOutputStream().write(line);
            if (connection.getInputStream().read() < 0) {
                throw new IOException("The database hung up");
            }
        }
        return start.asleepSince();
    }

    @Override
    public void close() throws IOException {
        connection.close();
    }
}
