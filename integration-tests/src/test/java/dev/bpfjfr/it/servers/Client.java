package dev.bpfjfr.it.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;

/**
 * One HTTP connection that is kept alive. The JDK's client would add its own threads and queues to the latency, which is
 * the truth that the tests hold the recording against.
 */
public final class Client implements AutoCloseable {
    private static final int PATIENCE_MILLIS = 120_000;

    private final int port;
    private Socket socket;
    private InputStream in;

    Client(int port) {
        this.port = port;
    }

    /** Sends a new trace id, by which the request can be found in the recording. */
    public Answer get(String target) throws IOException {
        String traceId = UUID.randomUUID().toString().replace("-", "");
        return exchange("GET " + target, traceId, "traceparent: 00-" + traceId + "-00f067aa0ba902b7-01\r\n", "");
    }

    /** @param request the method and the target */
    public Answer send(String request, String body, String... headers) throws IOException {
        StringBuilder lines = new StringBuilder("Content-Length: " + body.length() + "\r\n");
        for (String header : headers) {
            lines.append(header).append("\r\n");
        }
        return exchange(request, null, lines.toString(), body);
    }

    private Answer exchange(String request, String traceId, String headers, String body) throws IOException {
        if (socket == null) {
            socket = new Socket(InetAddress.getLoopbackAddress(), port);
            socket.setSoTimeout(PATIENCE_MILLIS);
            in = new BufferedInputStream(socket.getInputStream());
        }
        byte[] bytes = (request + " HTTP/1.1\r\nHost: localhost\r\n" + headers + "\r\n" + body).getBytes(UTF_8);
        long start = System.nanoTime();
        socket.getOutputStream().write(bytes);
        String statusLine = readLine();
        long latency = System.nanoTime() - start;
        Map<String, String> received = readHeaders();
        if (!received.containsKey("Content-Length")) {
            throw new IOException(request + " got an answer that is not the application's: " + statusLine);
        }
        String answer = new String(in.readNBytes(Integer.parseInt(received.get("Content-Length"))), UTF_8);
        if ("close".equals(received.get("Connection"))) {
            close();
        }
        int status = Integer.parseInt(statusLine.split(" ", -1)[1]);
        return new Answer(traceId, status, latency, Answer.values(answer.lines().toList()));
    }

    private Map<String, String> readHeaders() throws IOException {
        Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (String line = readLine(); !line.isEmpty(); line = readLine()) {
            String[] pair = line.split(": *", 2);
            headers.put(pair[0], pair[1]);
        }
        return headers;
    }

    private String readLine() throws IOException {
        StringBuilder line = new StringBuilder();
        for (int c = in.read(); c != '\n'; c = in.read()) {
            if (c < 0) {
                throw new EOFException("The server closed the connection");
            }
            line.append((char) c);
        }
        return line.toString().strip();
    }

    @Override
    public void close() throws IOException {
        if (socket != null) {
            socket.close();
            socket = null;
        }
    }
}
