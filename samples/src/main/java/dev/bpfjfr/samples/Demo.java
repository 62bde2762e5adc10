package dev.bpfjfr.samples;

import com.sun.net.httpserver.HttpServer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A shop on loopback, with endpoints that are slow for reasons the JVM cannot see. It serves one run of {@link Load}
 * and ends. Its argument is a directory on a disk, for files that it deletes again.
 */
public final class Demo {
    /** Few enough that the third of three requests has to queue. */
    private static final int SERVER_THREADS = 2;

    private Demo() {}

    public static void main(String[] arguments) throws Exception {
        Path directory = Path.of(arguments.length > 0 ? arguments[0] : ".");
        AtomicInteger number = new AtomicInteger();
        ExecutorService threads = Executors.newFixedThreadPool(
                SERVER_THREADS, task -> new Thread(task, "exec-" + number.incrementAndGet()));
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        PlantedDelays planted = new PlantedDelays();
        try (Journal journal = new Journal(directory);
                SearchIndex index = new SearchIndex(directory, Load.ROUNDS);
                OrderDao orders = new OrderDao();
                Warehouse warehouse = new Warehouse();
                Pricing pricing = new Pricing()) {
            server.createContext("/", new Shop(new Ledger(journal), orders, index, warehouse, pricing, planted));
            server.setExecutor(threads);
            server.start();
            runLoad(server.getAddress().getPort());
        } finally {
            server.stop(0);
            threads.shutdown();
            threads.awaitTermination(1, TimeUnit.MINUTES);
        }
        planted.print();
    }

    /** The load generator gets its own process. Otherwise its waits for responses would be stalls of this JVM. */
    private static void runLoad(int port) throws Exception {
        Programs.run(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Load.class.getName(),
                Integer.toString(port)));
    }
}
