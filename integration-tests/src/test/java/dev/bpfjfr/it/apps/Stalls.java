package dev.bpfjfr.it.apps;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.Pipe;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import jdk.jfr.Recording;

/** Plants stalls. Each argument names one, which runs on a thread of that name. */
public final class Stalls {
    private static final int ROUNDS = 20;
    private static final int SLOW_MILLIS = 40;

    private static volatile long sink;

    private Stalls() {}

    public static void main(String[] steps) throws Exception {
        for (String step : steps) {
            Planted.start(step, () -> run(step)).get();
        }
    }

    private static void run(String step) throws Exception {
        switch (step) {
            case "starved" -> starve();
            case "socket" ->
                readFromSlowPeer(
                        ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0)));
            case "unix" ->
                readFromSlowPeer(ServerSocketChannel.open(StandardProtocolFamily.UNIX)
                        .bind(UnixDomainSocketAddress.of("peer.sock")));
            case "fifo" -> openFifo();
            case "sync" -> sync();
            case "cold" -> scanColdFile();
            case "remote-fault" -> faultOnSharedFolder();
            case "computes" -> Planted.time("", Stalls::compute);
            case "parks" -> Planted.time("", Stalls::park);
            case "retransmit" -> retransmit();
            case "hang" -> hang();
            case "virtual" -> onVirtualThread(Stalls::openFifo);
            case "crowd" -> crowd();
            case "churn" -> churn();
            case "throttled" -> throttle();
            case "reclaim" -> reclaim();
            case "pause" -> Script.pause();
            default -> throw new IllegalArgumentException(step);
        }
    }

    /** Shares one CPU with a process that the scheduler much prefers. */
    static void besideHog(Planted.Work work, LongConsumer hogPid) throws Exception {
        Path shell = Files.createSymbolicLink(
                Files.createTempDirectory(Path.of("."), "bin").resolve("hog"), Path.of("/bin/sh"));
        Process hog = new ProcessBuilder(
                        "taskset",
                        "1",
                        "nice",
                        "-n",
                        "-10",
                        shell.toString(),
                        "-c",
                        "echo; while kill -0 $PPID; do :; done")
                .start();
        try {
            hog.getInputStream().read();
            hogPid.accept(hog.pid());
            Planted.shell("renice -n 5 -p " + Planted.ownTid() + "; taskset -p 1 " + Planted.ownTid());
            work.run();
        } finally {
            hog.destroyForcibly().waitFor();
        }
    }

    private static void starve() throws Exception {
        long[] hog = new long[1];
        Planted.spinThroughGaps("", 0, 0);
        besideHog(() -> Planted.spinThroughGaps(hog[0], ROUNDS, 20), pid -> hog[0] = pid);
        Planted totals = new Planted();
        totals.target = "totals";
        compute();
        long[] schedstat = Planted.schedulerTotals();
        totals.onCpu = schedstat[0];
        totals.queued = schedstat[1];
        totals.commit();
    }

    private static void readFromSlowPeer(ServerSocketChannel server) throws Exception {
        try (server;
                SocketChannel client = SocketChannel.open(server.getLocalAddress());
                SocketChannel peer = server.accept()) {
            Planted.start("peer", () -> {
                while (peer.read(ByteBuffer.allocate(1)) > 0) {
                    Thread.sleep(SLOW_MILLIS);
                    peer.write(ByteBuffer.allocate(1));
                }
            });
            for (int i = 0; i < ROUNDS; i++) {
                client.write(ByteBuffer.allocate(1));
                Planted.time(server.getLocalAddress().toString().replace("/", ""), () -> awaitAnswer(client));
            }
        }
    }

    private static void awaitAnswer(SocketChannel client) throws IOException {
        client.read(ByteBuffer.allocate(1));
    }

    private static void openFifo() throws Exception {
        Path fifo = Files.createTempDirectory("fifo").resolve("slow");
        Planted.shell("mkfifo " + fifo);
        Planted.start("opener", () -> {
            Thread.sleep(Integer.getInteger("fifo.millis", 10 * SLOW_MILLIS));
            new FileOutputStream(fifo.toFile()).close();
        });
        Planted.time(fifo, () -> new FileInputStream(fifo.toFile()).close());
        Files.delete(fifo);
        Files.delete(fifo.getParent());
    }

    private static Path fill(String name, int mebibytes) throws Exception {
        Path path = Path.of(name).toAbsolutePath();
        byte[] block = new byte[1 << 20];
        new Random(1).nextBytes(block);
        try (FileOutputStream out = new FileOutputStream(path.toFile())) {
            for (int i = 0; i < mebibytes; i++) {
                out.write(block);
            }
            out.getFD().sync();
        }
        return path;
    }

    /** Many small syncs, since a fast disk makes one large sync mostly work, and a slow one makes it a single sleep. */
    private static void sync() throws Exception {
        Path path = Path.of("synced.dat").toAbsolutePath();
        try (FileOutputStream out = new FileOutputStream(path.toFile())) {
            Planted.time(path, () -> appendDurably(out));
        }
    }

    private static void appendDurably(FileOutputStream out) throws IOException {
        long end = System.nanoTime() + 500_000_000;
        for (int count = 0; count < ROUNDS || System.nanoTime() < end; count++) {
            out.write(count);
            out.getFD().sync();
        }
    }

    private static void scanColdFile() throws Exception {
        FutureTask<?> filling = Planted.start("filler", () -> fill("cold.dat", 256));
        filling.get();
        Path path = Path.of("cold.dat").toAbsolutePath();
        Planted.shell("dd if=cold.dat iflag=nocache count=0 status=none");
        try (FileChannel file = FileChannel.open(path)) {
            MappedByteBuffer pages = file.map(FileChannel.MapMode.READ_ONLY, 0, file.size());
            // Reading megabytes ahead can take a millisecond of CPU time, which ends a series of sleeps.
            String mapping = Files.readAllLines(Path.of("/proc/self/maps")).stream()
                    .filter(line -> line.endsWith("/cold.dat"))
                    .findFirst()
                    .orElseThrow();
            System.load(System.getProperty("workload"));
            Workloads.turnOffReadAhead(Long.parseLong(mapping.substring(0, mapping.indexOf('-')), 16), file.size());
            Planted.time(path, () -> touchBackwards(pages));
        }
        Files.delete(path);
    }

    /** Only in a guest, where the JDK is on a file system that asks the host for each page. */
    private static void faultOnSharedFolder() throws Exception {
        Path path = Path.of(System.getProperty("java.home"), "lib", "modules").toRealPath();
        try (FileChannel file = FileChannel.open(path);
                Recording everyFault = new Recording()) {
            // An emulated CPU is slow beside the host's disk, so these sleeps are brief and far apart.
            everyFault.enable("kernel.PageFault").withThreshold(Duration.ZERO);
            everyFault.start();
            MappedByteBuffer pages = file.map(FileChannel.MapMode.READ_ONLY, 0, file.size());
            Planted.time(path, () -> touchBackwards(pages));
        }
    }

    /** Backwards, so that read-ahead does not prevent the faults. */
    private static void touchBackwards(MappedByteBuffer pages) {
        for (int at = pages.capacity() - 1; at >= 0; at -= 64 << 10) {
            sink += pages.get(at);
        }
    }

    private static void compute() {
        for (long end = System.nanoTime() + 500_000_000; System.nanoTime() < end; ) {
            sink++;
        }
    }

    private static void park() throws InterruptedException {
        for (int i = 0; i < 5; i++) {
            LockSupport.parkNanos(SLOW_MILLIS * 1_000_000L);
            Thread.sleep(SLOW_MILLIS);
        }
    }

    /** Both ends retransmit, this one before and after it has closed its socket. */
    private static void retransmit() throws Exception {
        Process deaf = new ProcessBuilder(System.getProperty("deaf")).start();
        Socket socket = new Socket(
                InetAddress.getLoopbackAddress(),
                Integer.parseInt(deaf.inputReader().readLine()));
        socket.getInputStream().read();
        Planted.time(socket.getLocalPort() + " " + socket.getPort(), () -> {
            socket.getOutputStream().write(1);
            awaitRetransmissions(socket, 1);
            socket.close();
            awaitRetransmissions(socket, 2);
        });
        deaf.destroyForcibly().waitFor();
    }

    private static void awaitRetransmissions(Socket socket, int count) throws Exception {
        String ports = ".*:%04X \\w+:%04X .*".formatted(socket.getLocalPort(), socket.getPort());
        while (Stream.concat(
                        Files.readAllLines(Path.of("/proc/net/tcp")).stream(),
                        Files.readAllLines(Path.of("/proc/net/tcp6")).stream())
                .filter(line -> line.matches(ports))
                .noneMatch(line -> Integer.parseInt(line.strip().split(" +")[6], 16) >= count)) {
            Thread.sleep(20);
        }
    }

    /** Leaves a thread in a read that ends with the next pause. */
    private static void hang() throws Exception {
        Pipe pipe = Pipe.open();
        FutureTask<?> hung = Planted.start(
                "hung", () -> Planted.time("pipe", () -> pipe.source().read(ByteBuffer.allocate(1))));
        Thread.sleep(10 * SLOW_MILLIS);
        Script.pause();
        Thread.sleep(SLOW_MILLIS);
        pipe.sink().write(ByteBuffer.allocate(1));
        hung.get();
    }

    static void onVirtualThread(Planted.Work work) throws Exception {
        FutureTask<?> task = new FutureTask<>(() -> {
            Thread.currentThread().setName("request-7");
            work.run();
            return null;
        });
        Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task);
        task.get();
    }

    /** Stalls one thread among 10,000. */
    private static void crowd() throws Exception {
        CountDownLatch done = new CountDownLatch(1);
        startMany(10_000, () -> Planted.start("idler", done::await));
        Planted.start("last", Stalls::openFifo).get();
        Script.pause();
    }

    private static void churn() throws Exception {
        startMany(2000, () -> Planted.start("brief", () -> {}).get());
    }

    /** Thread.start waits until the new thread runs, so on a busy machine several threads share the starting. */
    private static void startMany(int count, Planted.Work start) throws Exception {
        List<FutureTask<?>> starters = new ArrayList<>();
        for (int i = 0; i < 10; i++) {
            starters.add(Planted.start("starter", () -> {
                for (int started = 0; started < count / 10; started++) {
                    start.run();
                }
            }));
        }
        for (FutureTask<?> starter : starters) {
            starter.get();
        }
    }

    /** Only in a guest. The JVM must be in the cgroup {@code jvm}, which has a threaded child {@code limited}. */
    private static void throttle() throws Exception {
        Files.writeString(Path.of("/sys/fs/cgroup/jvm/limited/cgroup.threads"), Planted.ownTid());
        Planted.spinThroughGaps("/jvm/limited", 4, 500);
    }

    /** Only in a guest. The cgroup {@code cache} must hold clean pages. */
    private static void reclaim() throws Exception {
        try (FileOutputStream limit = new FileOutputStream("/sys/fs/cgroup/cache/memory.max")) {
            Planted.time("cgroup reclaim", () -> squeeze(limit));
        }
    }

    private static void squeeze(FileOutputStream limit) throws IOException {
        limit.write("8M".getBytes(UTF_8));
    }
}
