package dev.bpfjfr.samples;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** A peer on loopback that takes its time to answer. */
final class Warehouse implements AutoCloseable {
    private static final int ANSWER_MILLIS = 120;

    private final ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());

    Warehouse() throws IOException {
        new Thread(this::answer, "warehouse").start();
    }

    private void answer() {
        while (!listener.isClosed()) {
            try (Socket caller = listener.accept()) {
                Thread.sleep(ANSWER_MILLIS);
                caller.getOutputStream().write(1);
            } catch (IOException | InterruptedException e) {
                return;
            }
        }
    }

    long ask() throws IOException {
        try (Socket socket = new Socket(listener.getInetAddress(), listener.getLocalPort())) {
            ThreadClock start = ThreadClock.now();
            if (socket.getInputStream().read() < 0) {
                throw new IOException("The warehouse hung up");
            }
            return start.asleepSince();
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }
}
