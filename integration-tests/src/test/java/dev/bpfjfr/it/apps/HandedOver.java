package dev.bpfjfr.it.apps;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A server whose handlers hand their work to other threads, and its client. Each step is a path. */
public final class HandedOver {
    public static final int QUERY_MILLIS = 250;
    public static final int ALLOCATION_ROUNDS = 300;
    public static final int STORM_CLIENTS = 40;
    public static final int STORM_ROUNDS = 100;

    private static final String TRACEPARENT = "traceparent: 00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";
    private static final byte[] END_OF_HEADERS = "\r\n\r\n".getBytes(UTF_8);

    /** A plain queue allocates a node each time that its taker has to wait, which depends on timing. */
    private static final class PolledQueue extends LinkedBlockingQueue<Runnable> {
        private static final long serialVersionUID = 1;

        @Override
        public Runnable take() {
            Runnable task;
            while ((task = poll()) == null) {
                LockSupport.parkNanos(100_000);
            }
            return task;
        }
    }

    private final Peer peer = Peer.slowAsAsked();
    private final Peer otherPeer = Peer.slowAsAsked();
    private final HttpServer server = HttpServer.create(new InetSocketAddress(Peer.LOOPBACK, 0), STORM_CLIENTS);
    private final ExecutorService many = Executors.newCachedThreadPool();
    private final ExecutorService single = Executors.newSingleThreadExecutor();
    private final ForkJoinPool forkJoin = new ForkJoinPool(1);
    private long allocated;
    private long leastAllocated = Long.MAX_VALUE;

    private HandedOver() throws IOException {}

    public static void main(String[] steps) throws Exception {
        HandedOver app = new HandedOver();
        app.server.createContext("/", app::serve);
        app.server.setExecutor(
                switch (steps[0]) {
                    case "allocation" -> new ThreadPoolExecutor(1, 1, 0, TimeUnit.SECONDS, new PolledQueue());
                    case "storm" -> Executors.newCachedThreadPool();
                    // Each thread has ended by the time that its request is written.
                    default -> task -> new Thread(task, "handler").start();
                });
        app.server.start();
        System.out.println("peer " + app.peer);
        for (String step : steps) {
            switch (step) {
                case "storm" -> app.storm();
                case "allocation" -> {
                    app.get("/allocation/17", ALLOCATION_ROUNDS);
                    System.out.println("allocated " + app.leastAllocated);
                }
                default -> app.get("/" + step, 1);
            }
        }
        // A task that starts after its request has completed.
        app.single.submit(() -> {}).get();
        // The client has the last answer before the server has completed it. This request follows that.
        app.get("/last", 2);
        System.exit(0);
    }

    private void storm() throws Exception {
        FutureTask<?> slow = Planted.start("client", () -> {
            Thread.sleep(500);
            get("/slowest", 1);
        });
        Incidents.onThreads("client", STORM_CLIENTS, () -> get("/nap", STORM_ROUNDS));
        slow.get();
    }

    private void get(String path, int times) throws IOException {
        try (Socket connection = new Socket(Peer.LOOPBACK, server.getAddress().getPort())) {
            InputStream in = new BufferedInputStream(connection.getInputStream());
            for (int i = 0; i < times; i++) {
                connection
                        .getOutputStream()
                        .write(("GET " + path + " HTTP/1.1\r\n" + TRACEPARENT + "\r\n\r\n").getBytes(UTF_8));
                for (int matched = 0; matched < END_OF_HEADERS.length; ) {
                    int next = in.read();
                    if (next < 0) {
                        throw new IOException("No answer to " + path);
                    }
                    matched = next == END_OF_HEADERS[matched] ? matched + 1 : 0;
                }
            }
        }
    }

    private void serve(HttpExchange exchange) throws IOException {
        try {
            handle(exchange.getRequestURI().getPath());
        } catch (Exception e) {
            throw new IOException(e);
        }
        exchange.sendResponseHeaders(204, -1);
        exchange.close();
    }

    private void handle(String path) throws Exception {
        switch (path) {
            case "/parallel" ->
                CompletableFuture.allOf(Stream.generate(() -> CompletableFuture.runAsync(this::query, many))
                                .limit(4)
                                .toArray(CompletableFuture[]::new))
                        .join();
            case "/default-pool" -> CompletableFuture.runAsync(this::query).join();
            case "/chain" -> {
                occupy(single, 2);
                CompletableFuture.runAsync(this::query, many)
                        .thenRunAsync(this::query, single)
                        .join();
            }
            case "/fork-join" -> {
                occupy(forkJoin, 1);
                CompletableFuture.runAsync(this::query, forkJoin).join();
            }
            case "/many-tasks" -> {
                for (int i = 0; i < 200; i++) {
                    single.submit(() -> {}).get();
                }
                occupy(single, 1);
                single.submit(() -> query(peer)).get();
            }
            case "/latch" -> {
                many.execute(() -> IntStream.range(0, 2).forEach(i -> query()));
                new CountDownLatch(1).await(QUERY_MILLIS, TimeUnit.MILLISECONDS);
            }
            case "/never-started" -> {
                occupy(single, 4);
                awaitTimeout(single.submit(() -> query(peer)));
            }
            case "/not-awaited" -> {
                many.execute(this::query);
                Thread.sleep(QUERY_MILLIS);
            }
            case "/virtual" -> VirtualWaits.start("task", this::query).get();
            case "/nap" -> Thread.sleep(12);
            case "/slowest" -> Thread.sleep(1500);
            case "/allocation/17" -> noteAllocation();
            default -> {}
        }
    }

    private static void awaitTimeout(Future<?> task) throws Exception {
        try {
            task.get(QUERY_MILLIS, TimeUnit.MILLISECONDS);
        } catch (TimeoutException expected) {
            task.cancel(false);
        }
    }

    /** With work that is not the request's, and that waits for another peer. */
    private void occupy(ExecutorService pool, int queries) throws Exception {
        CountDownLatch started = new CountDownLatch(1);
        Planted.start(
                "batch",
                () -> pool.execute(() -> {
                    started.countDown();
                    IntStream.range(0, queries).forEach(i -> query(otherPeer));
                }));
        started.await();
    }

    private void query() {
        query(peer);
    }

    private static void query(Peer target) {
        try (Socket connection = target.connect()) {
            Peer.ask(connection, QUERY_MILLIS);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** From one request to the next, on the server's only thread. */
    private void noteAllocation() {
        long now = ((com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean())
                .getCurrentThreadAllocatedBytes();
        leastAllocated = allocated == 0 ? leastAllocated : Math.min(leastAllocated, now - allocated);
        allocated = now;
    }
}
