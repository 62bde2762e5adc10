package dev.bpfjfr.samples;

import com.sun.net.httpserver.HttpServer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;

/**
 * A shop on loopback, with four endpoints that are slow for reasons the JVM cannot see. It serves one run of {@link
 * Load} and ends. Its argument is a directory on a disk, for files that it deletes again.
 */
public final class Demo {
    private Demo() {}

    public static void main(String[] arguments) throws Exception {
        Path directory = Path.of(arguments.length > 0 ? arguments[0] : ".");
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        try (Journal journal = new Journal(directory);
                SearchIndex index = new SearchIndex(directory, Load.ROUNDS);
                Warehouse warehouse = new Warehouse();
                Endpoints endpoints = new Endpoints(server)) {
            endpoints.add("/health", "health", () -> 0);
            endpoints
                    .add("/price", "pricing", Pricing::quote)
                    .submit(Pricing::shareCpuWithHog)
                    .get();
            endpoints.add("/order", "orders", journal::append);
            endpoints.add("/search", "search", index::scan);
            endpoints.add("/stock", "stock", warehouse::ask);
            server.start();
            // The load generator gets its own process. Otherwise its waits for responses would be stalls of this JVM.
            Programs.run(List.of(
                    Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                    "-XX:TieredStopAtLevel=1",
                    "-cp",
                    System.getProperty("java.class.path"),
                    Load.class.getName(),
                    Integer.toString(server.getAddress().getPort())));
        } finally {
            server.stop(0);
        }
    }
}
