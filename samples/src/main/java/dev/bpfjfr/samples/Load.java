package dev.bpfjfr.samples;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/** The load generator: a fixed number of requests to the port in its argument. */
final class Load {
    static final int ROUNDS = 2;
    private static final int HEALTH_CHECKS = 75;
    private static final int READ_TIMEOUT_MILLIS = 120_000;

    private final int port;
    private final Map<String, Long> slowest = new ConcurrentSkipListMap<>();

    private Load(int port) {
        this.port = port;
    }

    public static void main(String[] arguments) throws IOException, InterruptedException, ExecutionException {
        Load load = new Load(Integer.parseInt(arguments[0]));
        for (int round = 0; round < ROUNDS; round++) {
            for (int i = 0; i < HEALTH_CHECKS; i++) {
                load.send("GET /health").get();
            }
            // The first two take both of the server's threads. The third queues, and then needs the first one's lock.
            for (Future<?> answer : List.of(
                    load.send("POST /orders"), load.send("GET /stock"), load.send("GET /orders/" + (17 + round)))) {
                answer.get();
            }
            load.send("GET /search").get();
            try (Hog hog = new Hog()) {
                load.send("GET /price").get();
            }
        }
        System.out.println("The slowest answers, as the client saw them:");
        load.slowest.forEach((request, millis) -> System.out.printf("  %-16s %7d ms%n", request, millis));
    }

    /** Unlike the JDK's HTTP clients, this has written the request when it returns, so requests arrive in order. */
    private Future<?> send(String request) throws IOException {
        byte[] head = (request + " HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\ntraceparent: " + traceparent()
                        + "\r\n\r\n")
                .getBytes(US_ASCII);
        long start = System.nanoTime();
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setSoTimeout(READ_TIMEOUT_MILLIS);
        socket.getOutputStream().write(head);
        FutureTask<?> answer = new FutureTask<>(() -> {
            readAnswer(request, socket);
            return slowest.merge(request, TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start), Math::max);
        });
        new Thread(answer).start();
        return answer;
    }

    private static void readAnswer(String request, Socket socket) throws IOException {
        try (socket) {
            String answer = new String(socket.getInputStream().readAllBytes(), US_ASCII);
            if (!answer.startsWith("HTTP/1.1 204")) {
                throw new IOException(request + " was answered with: " + answer);
            }
        }
    }

    /** W3C Trace Context: the version, a trace id, a span id, and the flag "sampled". */
    private static String traceparent() {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        return "00-%016x%016x-%016x-01".formatted(random.nextLong(), random.nextLong(), random.nextLong());
    }
}
