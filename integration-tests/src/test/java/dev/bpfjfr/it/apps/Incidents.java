package dev.bpfjfr.it.apps;

import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** Causes of latency from public reports. With {@code -Dhealthy=true} each runs without its fault. */
public final class Incidents {
    private static final boolean HEALTHY = Boolean.getBoolean("healthy");

    private static volatile long sink;

    private Incidents() {}

    public static void main(String[] steps) throws Exception {
        for (String step : steps) {
            switch (step) {
                case "lock-holder" -> lockHolder(step);
                case "short-syncs" -> shortSyncs(step);
                case "nagle" -> nagle(step);
                case "listen-overflow" -> listenOverflow(step);
                case "rare-slow-read" -> rareSlowRead(step);
                case "pause" -> Script.pause();
                default -> throw new IllegalArgumentException(step);
            }
        }
    }

    static FileChannel create(Path path) throws IOException {
        return FileChannel.open(path, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    }

    static void onThreads(String name, int count, Planted.Work work) throws Exception {
        List<FutureTask<?>> threads = IntStream.range(0, count)
                .<FutureTask<?>>mapToObj(i -> Planted.start(name + "-" + i, work))
                .toList();
        for (FutureTask<?> thread : threads) {
            thread.get();
        }
    }

    /** Handlers need a lock for an instant. Another thread syncs a file while it holds that lock. */
    private static void lockHolder(String kind) throws Exception {
        Object partition = new Object();
        Path path = Path.of("checkpoint.dat").toAbsolutePath();
        FutureTask<?> checkpoints = Planted.start("checkpointer", () -> {
            try (FileChannel file = create(path)) {
                for (int round = 0; round < 4; round++) {
                    Thread.sleep(100);
                    file.write(ByteBuffer.allocate(HEALTHY ? 1 : 192 << 20), 0);
                    checkpoint(HEALTHY ? new Object() : partition, file);
                }
            }
        });
        onThreads("handler", 3, () -> {
            while (!checkpoints.isDone()) {
                Request.handle(kind, path, () -> touch(partition));
                Thread.sleep(2);
            }
        });
        checkpoints.get();
        Files.delete(path);
    }

    private static void checkpoint(Object lock, FileChannel file) throws IOException {
        synchronized (lock) {
            file.force(true);
        }
    }

    private static void touch(Object lock) {
        synchronized (lock) {
            sink++;
        }
    }

    /** Much of a request is syncs, and the parks keep them from adding up to a stall. */
    private static void shortSyncs(String kind) throws Exception {
        Path path = Path.of("log.dat").toAbsolutePath();
        try (FileChannel file = create(path)) {
            // While classes load and the agent's threads start, the first requests also wait for those threads.
            long warm = System.nanoTime() + 500_000_000L;
            for (long end = warm + 2_500_000_000L; System.nanoTime() < end; ) {
                Request.handle(System.nanoTime() < warm ? "warm-up" : kind, path, () -> append(file));
            }
        }
    }

    private static void append(FileChannel file) throws IOException {
        for (int i = 0; i < 50; i++) {
            file.write(ByteBuffer.allocate(100));
            if (!HEALTHY) {
                file.force(true);
            }
            LockSupport.parkNanos(1);
        }
    }

    /** The server answers in two small writes, so without TCP_NODELAY the second waits for a delayed ACK. */
    private static void nagle(String kind) throws Exception {
        try (Peer server = new Peer(connection -> {
                    connection.setTcpNoDelay(HEALTHY);
                    while (connection.getInputStream().read() >= 0) {
                        connection.getOutputStream().write(new byte[100]);
                        connection.getOutputStream().write(new byte[28]);
                    }
                });
                Socket client = server.connect()) {
            for (int i = 0; i < 60; i++) {
                Request.handle(kind, server, () -> {
                    client.getOutputStream().write(1);
                    client.getInputStream().readNBytes(128);
                });
            }
        }
    }

    /** More clients connect than the backlog holds, so the kernel drops their SYNs for a second. */
    private static void listenOverflow(String kind) throws Exception {
        try (ServerSocket listener = new ServerSocket(0, HEALTHY ? 50 : 5, Peer.LOOPBACK)) {
            List<SocketChannel> early = new ArrayList<>();
            for (int i = 0; i < 6; i++) {
                early.add(SocketChannel.open(listener.getLocalSocketAddress()));
            }
            CountDownLatch connecting = new CountDownLatch(4);
            FutureTask<?> late = Planted.start(
                    "late",
                    () -> onThreads("client", 4, () -> {
                        connecting.countDown();
                        Request.handle(
                                kind,
                                listener.getLocalSocketAddress(),
                                () -> new Socket().connect(listener.getLocalSocketAddress(), 600_000));
                    }));
            connecting.await();
            Thread.sleep(500);
            for (int i = 0; i < early.size() + 4; i++) {
                listener.accept();
            }
            late.get();
        }
    }

    /** One read in 250 is slow, on sockets with a timeout. JDK 25 records only 100 reads a second. */
    private static void rareSlowRead(String kind) throws Exception {
        try (Peer server = Peer.slowAsAsked()) {
            onThreads("client", 4, () -> {
                try (Socket client = server.connect()) {
                    for (int n = 1; n <= 500; n++) {
                        int millis = n % 250 == 0 && !HEALTHY ? 200 : 3;
                        Request.handle(millis == 200 ? kind : "quick", server, () -> Peer.ask(client, millis));
                    }
                }
            });
        }
    }
}
