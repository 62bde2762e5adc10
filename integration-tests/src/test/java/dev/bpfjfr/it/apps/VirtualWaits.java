package dev.bpfjfr.it.apps;

import java.io.IOException;
import java.net.Socket;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** Requests on virtual threads. It needs JDK 21 or newer, and is compiled for 17. */
public final class VirtualWaits {
    public static final int QUICK_QUERIES = 100;
    public static final int CROWD = 200_000;
    private static final int SLOW_MILLIS = 250;

    private final Peer peer = Peer.slowAsAsked();

    private static final class SlowToInitialise {
        static {
            long until = System.nanoTime() + 1_500_000_000;
            while (System.nanoTime() - until < 0) {
                LockSupport.parkNanos(until - System.nanoTime());
            }
        }

        static void use() {}
    }

    private VirtualWaits() throws IOException {}

    public static void main(String[] steps) throws Exception {
        VirtualWaits waits = new VirtualWaits();
        start("first", () -> Request.handle("warm-up", "", () -> waits.query(1)))
                .get();
        for (String step : steps) {
            start(step, () -> waits.run(step)).get();
        }
    }

    static FutureTask<?> start(String name, Planted.Work work) throws Exception {
        FutureTask<?> task = new FutureTask<>(() -> {
            Thread.currentThread().setName(name);
            work.run();
            return null;
        });
        Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task);
        return task;
    }

    private void run(String step) throws Exception {
        switch (step) {
            case "socket" -> Request.handle(step, peer, () -> query(SLOW_MILLIS));
            case "quick" -> quickQueries(step);
            case "lock" -> behindLock(step);
            case "monitor" -> behindMonitor(step);
            case "future" ->
                Request.handle(
                        step,
                        peer,
                        () -> Planted.start("worker", () -> query(SLOW_MILLIS)).get());
            case "timeout" ->
                Request.handle(step, "", () -> new CountDownLatch(1).await(SLOW_MILLIS, TimeUnit.MILLISECONDS));
            case "cpu" -> Request.handle(step, "", VirtualWaits::compute);
            case "pinned" -> besidePinner(step);
            case "pinned-read" -> readBesidePinner(step);
            case "crowd" -> startCrowd();
            default -> throw new IllegalArgumentException(step);
        }
    }

    private void query(int millis) throws IOException {
        try (Socket connection = peer.connect()) {
            Peer.ask(connection, millis);
        }
    }

    private void quickQueries(String kind) throws Exception {
        try (Socket connection = peer.connect()) {
            Request.handle(kind, peer, () -> {
                for (int i = 0; i < QUICK_QUERIES; i++) {
                    Peer.ask(connection, 3);
                }
            });
        }
    }

    private void behindLock(String kind) throws Exception {
        ReentrantLock lock = new ReentrantLock();
        CountDownLatch held = new CountDownLatch(1);
        start("holder", () -> {
            lock.lock();
            held.countDown();
            query(SLOW_MILLIS);
            query(SLOW_MILLIS);
            lock.unlock();
        });
        held.await();
        Request.handle(kind, peer, () -> lock.lock());
    }

    private void behindMonitor(String kind) throws Exception {
        Object monitor = new Object();
        Semaphore held = new Semaphore(0);
        start("holder", () -> {
            synchronized (monitor) {
                held.release();
                query(SLOW_MILLIS);
                query(SLOW_MILLIS);
            }
        });
        held.acquire();
        Request.handle(kind, peer, () -> {
            synchronized (monitor) {
                held.release();
            }
        });
    }

    private static void compute() {
        long until = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(SLOW_MILLIS);
        while (System.nanoTime() - until < 0) {
            Thread.onSpinWait();
        }
    }

    /** With one carrier. A thread that parks in a class initialiser cannot leave it. */
    private static void besidePinner(String kind) throws Exception {
        FutureTask<?> pinner = start("pinner", () -> {
            Thread.sleep(100);
            SlowToInitialise.use();
        });
        while (!pinner.isDone()) {
            Request.handle(kind, "", () -> Thread.sleep(5));
        }
    }

    /** Likewise. The answer comes while the carrier is pinned. */
    private void readBesidePinner(String kind) throws Exception {
        try (Socket connection = peer.connect()) {
            start("pinner", () -> {
                Thread.sleep(50);
                SlowToInitialise.use();
            });
            Request.handle(kind, peer, () -> Peer.ask(connection, SLOW_MILLIS));
        }
    }

    /** They go on waking, some 20,000 a second, from parks that are longer than any request's wait. JFR would record each sleep. */
    private static void startCrowd() throws Exception {
        CountDownLatch started = new CountDownLatch(CROWD);
        for (int i = 0; i < CROWD; i++) {
            long first = 1000 + i % 10_000;
            start("", () -> {
                started.countDown();
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(first));
                while (true) {
                    LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(10));
                }
            });
        }
        started.await();
        Thread.sleep(2000);
    }
}
