package dev.bpfjfr.it.apps;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.ref.Reference;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;

/** Requests that wait for other threads, which in the end wait for one slow peer. */
public final class FollowedWaits {
    public static final int HOLDERS = 8;
    private static final int SLOW_MILLIS = 100;

    private final Peer peer = Peer.slowAsAsked();

    private FollowedWaits() throws IOException {}

    public static void main(String[] steps) throws Exception {
        FollowedWaits waits = new FollowedWaits();
        waits.query(0);
        for (String step : steps) {
            Planted.start(step, () -> waits.run(step)).get();
        }
    }

    private void run(String step) throws Exception {
        switch (step) {
            case "convoy" -> convoy(step);
            case "hops" -> hops(step);
            case "pool" -> pool(step);
            case "timeout" -> timeOutBesideBystander(step);
            case "started" -> onNewThread(step);
            case "crowd" -> amongIdleThreads(step);
            case "idle-pool" -> feedIdlePool(step);
            case "http" -> http(step);
            case "paused" -> answeredInPause(step);
            case "paused-virtual" -> {
                ExecutorService virtual = (ExecutorService) Executors.class
                        .getMethod("newVirtualThreadPerTaskExecutor")
                        .invoke(null);
                virtual.submit(() -> {
                            answeredInPause(step);
                            return null;
                        })
                        .get();
            }
            default -> throw new IllegalArgumentException(step);
        }
    }

    private void query(int millis) throws IOException {
        try (Socket connection = peer.connect()) {
            Peer.ask(connection, millis);
        }
    }

    private static void awaitState(Thread thread, Thread.State state) throws InterruptedException {
        while (thread.getState() != state) {
            Thread.sleep(1);
        }
    }

    /** More holders take turns than a tree has levels. */
    private void convoy(String kind) throws Exception {
        ReentrantLock lock = new ReentrantLock(true);
        Thread self = Thread.currentThread();
        Planted.start("gate", () -> {
            lock.lock();
            while (!lock.hasQueuedThread(self)) {
                Thread.sleep(1);
            }
            lock.unlock();
        });
        while (!lock.isLocked()) {
            Thread.sleep(1);
        }
        for (int i = 0; i < HOLDERS; i++) {
            Planted.start("holder-" + i, () -> {
                lock.lock();
                query(SLOW_MILLIS);
                lock.unlock();
            });
        }
        while (lock.getQueueLength() < HOLDERS) {
            Thread.sleep(1);
        }
        // The first holder's own wait must be long enough for the JVM to record.
        Thread.sleep(30);
        Request.handle(kind, peer, () -> lock.lock());
    }

    /** A future's worker waits for a monitor, whose owner waits for the peer. */
    private void hops(String kind) throws Exception {
        Object monitor = new Object();
        CountDownLatch owned = new CountDownLatch(1);
        Thread self = Thread.currentThread();
        FutureTask<?> task = new FutureTask<>(() -> {
            synchronized (monitor) {
                return null;
            }
        });
        Thread worker = new Thread(task, "worker");
        Planted.start("owner", () -> {
            synchronized (monitor) {
                owned.countDown();
                awaitState(worker, Thread.State.BLOCKED);
                awaitState(self, Thread.State.WAITING);
                query(250);
                query(250);
            }
        });
        owned.await();
        worker.start();
        Request.handle(kind, peer, task::get);
    }

    /** The answer comes from another process, early in a long collection. */
    private static void answeredInPause(String kind) throws Exception {
        Object[] chain = null;
        for (int i = 0; i < 6_000_000; i++) {
            chain = new Object[] {chain};
        }
        try (ServerSocket listener = new ServerSocket(0, 1, Peer.LOOPBACK)) {
            Process peer = new ProcessBuilder(
                            "bash",
                            "-c",
                            "exec 3<>/dev/tcp/127.0.0.1/$0; read; read -t 0.02 <&3; echo >&3",
                            "" + listener.getLocalPort())
                    .start();
            Socket connection = listener.accept();
            Thread self = Thread.currentThread();
            FutureTask<?> collector = Planted.start("collector", () -> {
                while (!Arrays.toString(self.getStackTrace()).matches(".*NioSocketImpl\\.(park|tryRead).*")) {
                    Thread.sleep(1);
                }
                peer.getOutputStream().close();
                System.gc();
            });
            Request.handle(kind, "", () -> connection.getInputStream().read());
            collector.get();
        }
        Reference.reachabilityFence(chain);
    }

    private void pool(String kind) throws Exception {
        BlockingQueue<Socket> connections = new ArrayBlockingQueue<>(1, true, List.of(peer.connect()));
        Incidents.onThreads("borrower", 3, () -> {
            for (int i = 0; i < 4; i++) {
                Request.handle(kind, peer, () -> {
                    Socket connection = borrow(connections);
                    Peer.ask(connection, SLOW_MILLIS);
                    connections.put(connection);
                });
                Thread.sleep(10);
            }
        });
    }

    private static Socket borrow(BlockingQueue<Socket> connections) throws InterruptedException {
        return connections.take();
    }

    /** The thread that ends the wait is started only once the answer is there. */
    private void onNewThread(String kind) throws Exception {
        CountDownLatch done = new CountDownLatch(1);
        Thread self = Thread.currentThread();
        Request.handle(kind, peer, () -> {
            Planted.start("starter", () -> {
                awaitState(self, Thread.State.WAITING);
                query(250);
                query(250);
                Planted.start("completer", done::countDown);
            });
            done.await();
        });
    }

    /** Idle threads end thousands of waits a second, each longer than those of the request. */
    private void amongIdleThreads(String kind) throws Exception {
        AtomicBoolean done = new AtomicBoolean();
        for (int i = 0; i < 200; i++) {
            Planted.start("idler", () -> {
                while (!done.get()) {
                    LockSupport.parkNanos(50_000_000);
                }
            });
        }
        Thread.sleep(2500);
        try (Socket connection = peer.connect()) {
            Request.handle(kind, peer, () -> {
                for (int i = 0; i < 30; i++) {
                    Peer.ask(connection, 18);
                }
            });
        }
        done.set(true);
    }

    /** Consumers that wait for work in the application's own code, and a caller that waits for their futures. */
    private void feedIdlePool(String kind) throws Exception {
        // The first event registers its class under a lock of JFR's, and other threads would contend for that.
        Request.handle("warm-up", "", () -> {});
        BlockingQueue<FutureTask<?>> tasks = new LinkedBlockingQueue<>();
        for (int i = 0; i < 6; i++) {
            Planted.start("consumer-" + i, () -> {
                while (true) {
                    tasks.take().run();
                }
            });
        }
        Incidents.onThreads("caller", 2, () -> {
            for (int round = 0; round < 12; round++) {
                List<FutureTask<Object>> batch = Stream.generate(() -> new FutureTask<>(() -> {
                            Request.handle("task", "", () -> Thread.sleep(30));
                            return null;
                        }))
                        .limit(3)
                        .toList();
                tasks.addAll(batch);
                Request.handle(kind, "", () -> batch.get(2).get());
                Thread.sleep(60);
            }
        });
    }

    /** Threads that keep every CPU in futex calls are what the timer's interrupt finds running. */
    private void timeOutBesideBystander(String kind) throws Exception {
        SynchronousQueue<Integer> handOver = new SynchronousQueue<>();
        FutureTask<?> taker = Planted.start("bystander", () -> {
            while (handOver.take() > 0) {
                Thread.onSpinWait();
            }
        });
        FutureTask<?> waiter = Planted.start("waiter", () -> {
            for (int i = 0; i < 5; i++) {
                Request.handle(kind, "", () -> new CountDownLatch(1).await(SLOW_MILLIS, TimeUnit.MILLISECONDS));
            }
        });
        while (!waiter.isDone()) {
            handOver.put(1);
            LockSupport.parkNanos(200_000);
        }
        handOver.put(0);
        taker.get();
    }

    /** The JDK's client hands the exchange to a selector thread. */
    private void http(String kind) throws Exception {
        try (Peer server = new Peer(connection -> {
            BufferedReader in = new BufferedReader(new InputStreamReader(connection.getInputStream(), UTF_8));
            for (String line; (line = in.readLine()) != null; ) {
                if (line.isEmpty()) {
                    Thread.sleep(5 * SLOW_MILLIS);
                    connection.getOutputStream().write("HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n".getBytes(UTF_8));
                }
            }
        })) {
            HttpClient client =
                    HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
            HttpRequest get =
                    HttpRequest.newBuilder(URI.create("http://" + server + "/")).build();
            client.send(get, HttpResponse.BodyHandlers.discarding());
            Request.handle(kind, server, () -> client.send(get, HttpResponse.BodyHandlers.discarding()));
        }
    }
}
