package dev.bpfjfr.it.apps;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;

/** One request for each thing that a thread can wait for in the kernel. Each argument runs on a thread of that name. */
public final class NamedWaits {
    public static final int QUERIES = 200;
    public static final int FILES = 100;
    public static final int PEERS = 45;
    private static final int SLOW_MILLIS = 200;

    private static volatile long sink;

    private NamedWaits() {}

    public static void main(String[] steps) throws Exception {
        for (String step : steps) {
            Planted.start(step, () -> run(step)).get();
        }
    }

    private static void run(String step) throws Exception {
        switch (step) {
            case "queries", "timeout", "select", "late-poll" -> onSlowPeer(step);
            case "descriptors" -> {
                System.load(System.getProperty("workload"));
                Request.handle(step, "", Workloads::growDescriptorTable);
            }
            case "udp" -> udp(step);
            case "unix" -> unix(step);
            case "own-nagle" -> ownNagle(step);
            case "late-body" -> lateBody(step);
            case "subscriber" -> subscribe(step);
            case "peers" -> askManyPeers(step);
            case "sendfile" -> sendColdFile(step);
            case "hops" -> FollowedWaits.main(new String[] {step});
            case "dirty" -> dirtyPages(step);
            case "window" -> fullWindow(step);
            case "pipe" -> fullPipe(step);
            case "stdout" ->
                Request.handle(step, "pipe", () -> new FileOutputStream(FileDescriptor.out).write(new byte[1 << 20]));
            case "position" -> sharePosition(step);
            case "files" -> syncManyFiles(step);
            case "write-fault" -> writeToColdFile(step);
            case "hog" -> besideEqualHog(step);
            case "computes" -> Request.handle(step, "", () -> compute(400));
            case "pause" -> Script.pause();
            default -> throw new IllegalArgumentException(step);
        }
    }

    private static void onSlowPeer(String kind) throws Exception {
        try (Peer peer = Peer.slowAsAsked();
                Socket connection = peer.connect()) {
            Peer.ask(connection, 0);
            // If the kernel has skipped a hook, that wait is counted only at the next switch, which must not be in the
            // call.
            Thread.sleep(1);
            if (kind.equals("queries")) {
                // An estimate assumes that a thread works only inside its requests, so the set-up stays on this one.
                new Request.Handled().isEnabled();
                Planted.Work queries = () -> query(connection);
                Planted.start(kind, () -> Request.handle(kind, peer, queries)).get();
            } else if (kind.equals("select")) {
                System.load(System.getProperty("workload"));
                // Its high descriptor grows the process's table, which sleeps for an RCU grace period the first time.
                Workloads.selectOn(peer.port(), 0);
                Request.handle(kind, peer, () -> Workloads.selectOn(peer.port(), SLOW_MILLIS));
            } else if (kind.equals("late-poll")) {
                System.load(System.getProperty("workload"));
                Request.handle(kind, peer, () -> Workloads.pollLate(peer.port(), 5 * SLOW_MILLIS, SLOW_MILLIS / 10));
            } else {
                connection.setSoTimeout(SLOW_MILLIS / 2);
                Request.handle(kind, peer, () -> awaitTimeout(connection));
            }
        }
    }

    private static void query(Socket connection) throws IOException {
        for (int i = 0; i < QUERIES; i++) {
            Peer.ask(connection, 2);
        }
    }

    private static void awaitTimeout(Socket connection) throws IOException {
        try {
            connection.getOutputStream().write(255);
            throw new IllegalStateException(
                    "read " + connection.getInputStream().read());
        } catch (SocketTimeoutException expected) {
            sink++;
        }
    }

    private static void udp(String kind) throws Exception {
        try (DatagramSocket server = new DatagramSocket(0, Peer.LOOPBACK);
                DatagramSocket client = new DatagramSocket(0, Peer.LOOPBACK)) {
            client.connect(server.getLocalSocketAddress());
            client.setSoTimeout(600_000);
            Planted.start("peer", () -> {
                DatagramPacket question = new DatagramPacket(new byte[1], 1);
                server.receive(question);
                Thread.sleep(SLOW_MILLIS);
                server.send(question);
            });
            Request.handle(kind, server.getLocalSocketAddress(), () -> {
                client.send(new DatagramPacket(new byte[1], 1));
                client.receive(new DatagramPacket(new byte[1], 1));
            });
        }
    }

    private static void unix(String kind) throws Exception {
        try (ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX)
                        .bind(UnixDomainSocketAddress.of("db.sock"));
                SocketChannel client = SocketChannel.open(server.getLocalAddress());
                SocketChannel peer = server.accept()) {
            Planted.start("peer", () -> {
                peer.read(ByteBuffer.allocate(1));
                Thread.sleep(SLOW_MILLIS);
                peer.write(ByteBuffer.allocate(1));
            });
            Request.handle(kind, "db.sock", () -> {
                client.write(ByteBuffer.allocate(1));
                client.read(ByteBuffer.allocate(1));
            });
        }
    }

    /** The request goes out in two small writes, and the peer answers only when it has both. */
    private static void ownNagle(String kind) throws Exception {
        try (Peer peer = new Peer(connection -> {
                    while (connection.getInputStream().readNBytes(2).length == 2) {
                        connection.getOutputStream().write(1);
                    }
                });
                Socket connection = peer.connect()) {
            Request.handle(kind, peer, () -> {
                for (int i = 0; i < 25; i++) {
                    connection.getOutputStream().write(1);
                    Peer.ask(connection, 1);
                }
            });
        }
    }

    /** The answer's second half is late, but not for want of an ACK. */
    private static void lateBody(String kind) throws Exception {
        try (Peer peer = new Peer(connection -> {
                    connection.setTcpNoDelay(true);
                    while (connection.getInputStream().read() >= 0) {
                        Thread.sleep(2);
                        connection.getOutputStream().write(1);
                        Thread.sleep(Integer.getInteger("late", 100));
                        connection.getOutputStream().write(2);
                    }
                });
                Socket connection = peer.connect()) {
            Request.handle(kind, peer, () -> {
                for (int i = 0; i < 10; i++) {
                    Peer.ask(connection, 1);
                    sink += connection.getInputStream().read();
                }
            });
        }
    }

    /** No request is in hand while it waits for messages. */
    private static void subscribe(String kind) throws Exception {
        try (Peer broker = new Peer(connection -> {
                    sink += connection.getInputStream().read();
                    for (int millis : List.of(5, 900, 900)) {
                        Thread.sleep(millis);
                        connection.getOutputStream().write(1);
                    }
                });
                Socket connection = broker.connect()) {
            Peer.ask(connection, 1);
            for (int i = 0; i < 2; i++) {
                sink += connection.getInputStream().read();
            }
            Request.handle(kind, broker, () -> Thread.sleep(1));
        }
    }

    /** The first peers' totals have to give their places to later ones before the call ends. */
    private static void askManyPeers(String kind) throws Exception {
        Request.handle(kind, "", () -> {
            for (int i = 0; i < PEERS; i++) {
                try (Peer peer = Peer.slowAsAsked();
                        Socket connection = peer.connect()) {
                    Peer.ask(connection, 80);
                }
            }
        });
    }

    private static void sendColdFile(String kind) throws Exception {
        Path path = coldFile("sent.dat");
        try (FileChannel file = FileChannel.open(path);
                Peer peer = new Peer(
                        connection -> connection.getInputStream().transferTo(OutputStream.nullOutputStream()));
                SocketChannel connection = SocketChannel.open(new InetSocketAddress(Peer.LOOPBACK, peer.port()))) {
            Request.handle(kind, path, () -> {
                for (long at = file.size() - 1; at >= 0; at -= 256 << 10) {
                    file.transferTo(at, 1, connection);
                }
            });
        }
        Files.delete(path);
    }

    /** For a guest whose limit on dirty pages is low. */
    private static void dirtyPages(String kind) throws Exception {
        Path path = Path.of("dirty.dat").toAbsolutePath();
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
            MappedByteBuffer pages = file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, 16 << 20);
            Request.handle(kind, path, () -> {
                for (int at = 0; at < pages.capacity(); at += 4096) {
                    pages.put(at, (byte) 1);
                }
            });
        }
    }

    private static Path coldFile(String name) throws Exception {
        Planted.shell(
                "f=" + name + "; head -c 32M /dev/urandom >$f; sync $f; dd if=$f iflag=nocache count=0 status=none");
        return Path.of(name).toAbsolutePath();
    }

    private static void fullWindow(String kind) throws Exception {
        int blocks = 4;
        try (Peer peer = new Peer(connection -> {
                    connection.setReceiveBufferSize(200_000);
                    for (int i = 0; i < blocks; i++) {
                        Thread.sleep(SLOW_MILLIS);
                        connection.getInputStream().readNBytes(2 << 20);
                    }
                });
                Socket connection = peer.connect()) {
            connection.setSendBufferSize(200_000);
            Request.handle(kind, peer, () -> connection.getOutputStream().write(new byte[(blocks - 1) << 21]));
        }
    }

    private static void fullPipe(String kind) throws Exception {
        Process reader = new ProcessBuilder("sh", "-c", "head -c 1 >/dev/null; sleep 0.6; cat >/dev/null").start();
        Request.handle(kind, "pipe", () -> reader.getOutputStream().write(new byte[1 << 20]));
        reader.getOutputStream().close();
        reader.waitFor();
    }

    /** The kernel holds a descriptor's position lock while a synchronous write sleeps. */
    private static void sharePosition(String kind) throws Exception {
        Path path = Path.of("shared.dat").toAbsolutePath();
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rws")) {
            FileOutputStream out = new FileOutputStream(file.getFD());
            byte[] large = new byte[64 << 20];
            FutureTask<?> writer = Planted.start("writer", () -> {
                for (int i = 0; i < 8; i++) {
                    out.write(large);
                    Thread.sleep(5);
                }
            });
            Request.handle(kind, path, () -> {
                while (!writer.isDone()) {
                    sink += file.getFilePointer();
                }
            });
            writer.get();
        }
        Files.delete(path);
    }

    /** More files than a thread's row has room for, as a broker with many partitions has. */
    private static void syncManyFiles(String kind) throws Exception {
        Path logs = Files.createDirectory(Path.of("logs").toAbsolutePath());
        List<FileChannel> files = new ArrayList<>();
        for (int i = 0; i < FILES; i++) {
            files.add(Incidents.create(
                    Files.createDirectory(logs.resolve("partition-" + i)).resolve("0.log")));
        }
        Request.handle(kind, logs, () -> {
            for (int round = 0; round < 30; round++) {
                for (FileChannel file : files) {
                    file.write(ByteBuffer.allocate(100));
                    file.force(true);
                }
            }
        });
    }

    private static void writeToColdFile(String kind) throws Exception {
        Path path = coldFile("mapped.dat");
        try (FileChannel file = FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            MappedByteBuffer pages = file.map(FileChannel.MapMode.READ_WRITE, 0, file.size());
            Request.handle(kind, path, () -> {
                for (int at = pages.capacity() - 1; at >= 0; at -= 64 << 10) {
                    pages.put(at, (byte) 1);
                }
            });
        }
        Files.delete(path);
    }

    /** At equal priority the turns are shorter than the threshold. */
    private static void besideEqualHog(String kind) throws Exception {
        Stalls.besideHog(
                () -> {
                    Planted.shell("renice -n -10 -p " + Planted.ownTid());
                    Request.handle(kind, "hog", () -> compute(400));
                },
                pid -> {});
    }

    private static void compute(int cpuMillis) throws IOException {
        long until = Planted.schedulerTotals()[0] + cpuMillis * 1_000_000L;
        while (Planted.schedulerTotals()[0] < until) {
            mix();
        }
    }

    private static void mix() {
        long value = sink;
        for (int i = 0; i < 5_000_000; i++) {
            value = value * 31 + (value >>> 7);
        }
        sink = value;
    }
}
