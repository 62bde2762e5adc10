package dev.bpfjfr.it.apps;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import jdk.jfr.FlightRecorder;

/** The soak's application: threads come and go, each making calls, with a burst now and then that overloads the
 * rings. It also serves requests to itself, with names that come and go. */
public final class Churn {
    private static final int CALLS_PER_THREAD = 10;
    private static final int CALLS_PER_BURST = 300_000;
    private static final int SLOW_MILLIS = 30;
    private static final long NANOS_BETWEEN_BURSTS = TimeUnit.SECONDS.toNanos(20);

    private static volatile boolean ending;
    private static long calls;
    private static long threads;

    private Churn() {}

    /** Prints the bytes of metaspace, compiled code and heap in use and the number of classes for each line of input, and at its end the calls, threads and requests made. */
    public static void main(String[] arguments) throws Exception {
        System.load(System.getProperty("workload"));
        // For this event HotSpot keeps the id of every thread that has ended, which would hide a leak of the agent's.
        FlightRecorder.getFlightRecorder()
                .getRecordings()
                .forEach(recording -> recording.disable("jdk.OldObjectSample"));
        FutureTask<?> churn = new FutureTask<>(Churn::churn);
        new Thread(churn, "churn").start();
        FutureTask<Long> requests = new FutureTask<>(Churn::sendRequests);
        new Thread(requests, "client").start();
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        while (input.readLine() != null) {
            System.out.println(usedBytes("Metaspace") + "\n" + usedBytes("CodeHeap"));
            System.gc();
            System.out.println(
                    ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed());
            System.out.println(ManagementFactory.getClassLoadingMXBean().getLoadedClassCount());
            System.out.println("measured");
        }
        ending = true;
        churn.get();
        System.out.println(calls + " " + threads + " " + requests.get());
    }

    private static Void churn() throws InterruptedException {
        long lastBurst = System.nanoTime() - NANOS_BETWEEN_BURSTS;
        while (!ending) {
            boolean burst = System.nanoTime() - lastBurst >= NANOS_BETWEEN_BURSTS;
            lastBurst = burst ? System.nanoTime() : lastBurst;
            int count = burst ? CALLS_PER_BURST : CALLS_PER_THREAD;
            Thread worker = new Thread(() -> Workloads.flood(count), "worker");
            worker.start();
            worker.join();
            calls += count;
            threads++;
            Thread.sleep(2);
        }
        return null;
    }

    /** Each request hands a task to a pool. One in ten is slow enough for an event. */
    private static long sendRequests() throws Exception {
        System.setProperty("sun.net.httpserver.nodelay", "true");
        ExecutorService pool = Executors.newCachedThreadPool();
        HttpServer server = HttpServer.create(new InetSocketAddress(Peer.LOOPBACK, 0), 0);
        server.setExecutor(pool);
        server.createContext("/", exchange -> {
            try (exchange) {
                long nanos = TimeUnit.MILLISECONDS.toNanos(
                        exchange.getRequestURI().getPath().endsWith("0") ? SLOW_MILLIS : 1);
                CompletableFuture.runAsync(() -> LockSupport.parkNanos(nanos), pool)
                        .join();
                exchange.sendResponseHeaders(204, -1);
            }
        });
        server.start();
        long sent = 0;
        for (; !ending; sent++) {
            // Digits would make it an id, which is no part of a name.
            String name = Long.toString(sent / 1000)
                    .chars()
                    .mapToObj(digit -> Character.toString(digit - '0' + 'g'))
                    .collect(Collectors.joining());
            URI.create("http://127.0.0.1:" + server.getAddress().getPort() + "/" + name + "/" + sent)
                    .toURL()
                    .openStream()
                    .close();
        }
        server.stop(1);
        pool.shutdown();
        return sent;
    }

    private static long usedBytes(String pools) {
        return ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getName().startsWith(pools))
                .mapToLong(pool -> pool.getUsage().getUsed())
                .sum();
    }
}
