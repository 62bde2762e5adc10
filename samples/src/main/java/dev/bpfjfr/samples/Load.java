package dev.bpfjfr.samples;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.Proxy;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;

/** The load generator: a fixed number of requests, one at a time, to the port in its argument. */
final class Load {
    static final int ROUNDS = 2;
    private static final int HEALTH_CHECKS = 25;
    private static final int READ_TIMEOUT_MILLIS = 60_000;

    private final int port;
    private final Map<String, Long> slowest = new TreeMap<>();

    private Load(int port) {
        this.port = port;
    }

    public static void main(String[] arguments) throws IOException, URISyntaxException {
        Load load = new Load(Integer.parseInt(arguments[0]));
        for (int round = 0; round < ROUNDS; round++) {
            for (String path : List.of("/order", "/search", "/stock")) {
                for (int i = 0; i < HEALTH_CHECKS; i++) {
                    load.get("/health");
                }
                load.get(path);
            }
            try (Hog hog = new Hog()) {
                load.get("/price");
            }
        }
        System.out.println("The slowest answers, as the client saw them:");
        load.slowest.forEach((path, millis) -> System.out.printf("  %-8s %5d ms%n", path, millis));
    }

    private void get(String path) throws IOException, URISyntaxException {
        URI uri = new URI("http", null, InetAddress.getLoopbackAddress().getHostAddress(), port, path, null, null);
        HttpURLConnection connection = (HttpURLConnection) uri.toURL().openConnection(Proxy.NO_PROXY);
        connection.setReadTimeout(READ_TIMEOUT_MILLIS);
        long start = System.nanoTime();
        connection.getInputStream().close();
        slowest.merge(path, TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start), Math::max);
    }
}
