package dev.bpfjfr.bench.workloads;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * An open-loop client of {@link TomcatServer}, which runs until it is ended. Usage: {@code HttpLoad PORT RATE}.
 *
 * <p>It sends by the clock, on each of its connections in turn. To leave the CPUs to the server it never waits for an
 * answer, but collects it at that connection's next turn. If the answer is still missing, that turn is dropped, so a
 * server that cannot keep up shows a lower rate.
 */
public final class HttpLoad {
    static final int CONNECTIONS = 500;

    private static final String REQUEST = """
            GET /orders/%d HTTP/1.1\r
            Host: localhost\r
            Accept: application/json\r
            traceparent: 00-4bf92f3577b34da6%016x-00f067aa0ba902b7-01\r
            \r
            """;
    private static final ByteBuffer OK = ByteBuffer.wrap("HTTP/1.1 200".getBytes(US_ASCII));

    private static final class Connection {
        private final SocketChannel channel;
        private final ByteBuffer request;
        private final ByteBuffer answer = ByteBuffer.allocateDirect(1024);
        private boolean awaitsAnswer;

        Connection(int port, int order) throws IOException {
            byte[] bytes = REQUEST.formatted(order, order).getBytes(US_ASCII);
            request = ByteBuffer.allocateDirect(bytes.length).put(bytes);
            channel = SocketChannel.open(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
            channel.configureBlocking(false);
        }

        void takeTurn() throws IOException {
            if (!awaitsAnswer || collectAnswer()) {
                // The send buffer is empty, so this is never a partial write.
                channel.write(request.rewind());
                awaitsAnswer = true;
            }
        }

        /** Returns whether the answer is complete. It ends with the body's only closing brace. */
        private boolean collectAnswer() throws IOException {
            if (channel.read(answer) < 0) {
                throw new IOException("The server closed a connection");
            }
            int length = answer.position();
            if (length < OK.limit()) {
                return false;
            }
            if (!answer.slice(0, OK.limit()).equals(OK)) {
                throw new IOException("The server answered: " + US_ASCII.decode(answer.flip()));
            }
            if (answer.get(length - 1) != '}') {
                return false;
            }
            answer.clear();
            return true;
        }
    }

    private HttpLoad() {}

    public static void main(String[] arguments) throws IOException {
        Connection[] connections = new Connection[CONNECTIONS];
        for (int i = 0; i < CONNECTIONS; i++) {
            connections[i] = new Connection(Integer.parseInt(arguments[0]), 1000 + i);
        }
        long interval = TimeUnit.SECONDS.toNanos(1) / Integer.parseInt(arguments[1]);
        System.out.println("ready");
        long due = System.nanoTime();
        while (true) {
            for (Connection connection : connections) {
                due += interval;
                LockSupport.parkNanos(due - System.nanoTime());
                connection.takeTurn();
            }
        }
    }
}
