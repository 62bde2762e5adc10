package dev.bpfjfr.bench.workloads;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;

/** Asks a server on loopback for one order, again and again. It never blocks, and takes little CPU time from the server. */
final class HttpConnection {
    private static final String REQUEST = """
            GET /orders/%d HTTP/1.1\r
            Host: localhost\r
            Accept: application/json\r
            traceparent: 00-4bf92f3577b34da6%016x-00f067aa0ba902b7-01\r
            \r
            """;
    private static final ByteBuffer OK = ascii("HTTP/1.1 200");
    private static final ByteBuffer END_OF_OBJECT = ascii("}");
    private static final ByteBuffer LAST_CHUNK = ascii("\r\n0\r\n\r\n");

    final SocketChannel channel;
    private final ByteBuffer request;
    private final ByteBuffer answer = ByteBuffer.allocateDirect(4096);
    private long sentAt;

    HttpConnection(int port, int order) throws IOException {
        byte[] bytes = REQUEST.formatted(order, order).getBytes(US_ASCII);
        request = ByteBuffer.allocateDirect(bytes.length).put(bytes);
        channel = SocketChannel.open(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
        channel.configureBlocking(false);
    }

    private static ByteBuffer ascii(String text) {
        return ByteBuffer.wrap(text.getBytes(US_ASCII));
    }

    void send() throws IOException {
        sentAt = System.nanoTime();
        // The send buffer is empty, so this is never a partial write.
        channel.write(request.rewind());
    }

    long sentAt() {
        return sentAt;
    }

    /** Returns whether the answer is complete. */
    boolean receive() throws IOException {
        if (channel.read(answer) < 0) {
            throw new IOException("The server closed a connection");
        }
        if (answer.position() < OK.limit()) {
            return false;
        }
        if (!answer.slice(0, OK.limit()).equals(OK)) {
            throw new IOException("The server answered: " + US_ASCII.decode(answer.flip()));
        }
        if (!endsWith(END_OF_OBJECT) && !endsWith(LAST_CHUNK)) {
            return false;
        }
        answer.clear();
        return true;
    }

    private boolean endsWith(ByteBuffer end) {
        return answer.slice(answer.position() - end.limit(), end.limit()).equals(end);
    }
}
