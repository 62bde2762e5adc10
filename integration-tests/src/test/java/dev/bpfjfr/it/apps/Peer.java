package dev.bpfjfr.it.apps;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** A TCP server on loopback, with a thread for each connection. */
final class Peer implements AutoCloseable {
    interface Handler {
        void serve(Socket connection) throws Exception;
    }

    static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    private final ServerSocket listener = new ServerSocket(0, 50, LOOPBACK);

    Peer(Handler handler) throws IOException {
        Planted.start("acceptor", () -> {
            while (true) {
                Socket connection = listener.accept();
                Planted.start("peer", () -> handler.serve(connection));
            }
        });
    }

    /** Answers each byte with one, after as many milliseconds as it says. It waits for requests in poll. */
    static Peer slowAsAsked() throws IOException {
        return new Peer(connection -> {
            connection.setSoTimeout(600_000);
            for (int millis; (millis = connection.getInputStream().read()) >= 0; ) {
                Thread.sleep(millis);
                connection.getOutputStream().write(1);
            }
        });
    }

    static void ask(Socket connection, int millis) throws IOException {
        connection.getOutputStream().write(millis);
        connection.getInputStream().read();
    }

    /** With a timeout, so that the JDK waits in poll. */
    Socket connect() throws IOException {
        Socket connection = new Socket(LOOPBACK, listener.getLocalPort());
        connection.setSoTimeout(600_000);
        return connection;
    }

    int port() {
        return listener.getLocalPort();
    }

    @Override
    public String toString() {
        return "127.0.0.1:" + port();
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }
}
