package dev.bpfjfr.samples;

import java.io.IOException;
import java.net.Socket;
import java.time.Duration;

/** The client of a peer that takes its time to answer. */
final class Warehouse implements AutoCloseable {
    private final Socket connection;

    Warehouse() throws IOException {
        connection = Peer.connect("warehouse", Duration.ofMillis(40));
    }

    long ask() throws IOException {
        ThreadClock start = ThreadClock.now();
        connection.getOutputStream().write(1);
        if (connection.getInputStream().read() < 0) {
            throw new IOException("The warehouse hung up");
        }
        return start.asleepSince();
    }

    @Override
    public void close() throws IOException {
        connection.close();
    }
}
