package dev.bpfjfr.it.apps;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;

/** Makes calls, waits and computes below {@link Deep}'s frames. Each step is a name and a count. */
public final class KnownStacks {
    /** A seek's offset is this plus its number. */
    public static final long MARK = 0x5aL << 32;

    private static final int STALL_MILLIS = 25;

    private final RandomAccessFile file = new RandomAccessFile("/dev/zero", "r");
    private boolean isVirtual;

    private KnownStacks() throws IOException {}

    public static void main(String[] steps) throws Exception {
        KnownStacks app = new KnownStacks();
        // Loads its classes before there is anything to compare.
        Ladder.climbFor(1);
        for (String step : steps) {
            String[] parts = step.split(":");
            int count = parts.length > 1 ? Integer.parseInt(parts[1]) : 0;
            switch (parts[0]) {
                case "pause" -> Script.pause();
                case "virtual" -> app.isVirtual = true;
                default -> app.onThread(() -> app.run(parts[0], count));
            }
        }
    }

    private void onThread(Planted.Work work) throws Exception {
        FutureTask<Void> task = new FutureTask<>(() -> {
            work.run();
            return null;
        });
        if (isVirtual) {
            Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
            Class<?> type = Class.forName("java.lang.Thread$Builder");
            type.getMethod("name", String.class).invoke(builder, "known-\u03bb");
            type.getMethod("start", Runnable.class).invoke(builder, task);
        } else {
            new Thread(task, "known").start();
        }
        task.get();
    }

    private void run(String step, int count) throws Exception {
        switch (step) {
            case "warm" -> Deep.warmUp(count);
            case "calls" -> repeat(step, count, number -> file.seek(MARK + number));
            case "flood" -> Deep.run(step, number -> flood(count, 50_000));
            case "seeks" -> repeat(step, count, number -> flood(30, 0));
            case "computes" -> repeat(step, count, number -> Ladder.climbFor(30));
            case "long-computes" -> repeat(step, count, number -> Ladder.climbFor(600));
            case "faults" -> repeat(step, count, number -> touchNewPages());
            case "stalls" -> withSlowPipe(STALL_MILLIS, pipe -> repeat(step, count, number -> pipe.run()));
            case "stuck" -> Deep.run(step, number -> awaitInput());
            case "short-waits" -> shortWaits(count);
            case "unlocks" -> unlock(count);
            case "wakes" -> wake(count);
            default -> throw new IllegalArgumentException(step);
        }
    }

    /** A virtual thread yields on the way, which leaves most of its frames on the heap. */
    private void repeat(String kind, int count, Deep.Work work) throws Exception {
        for (int i = 0; i < count; i++) {
            Deep.run(kind, work, isVirtual ? Thread::yield : () -> {});
            // Under the rate that stack=auto promises.
            LockSupport.parkNanos(1_000_000);
        }
    }

    private void flood(int millis, int pauseNanos) throws IOException {
        for (long end = System.nanoTime() + millis * 1_000_000L; System.nanoTime() < end; ) {
            file.seek(MARK);
            LockSupport.parkNanos(pauseNanos);
        }
    }

    private static void touchNewPages() throws IOException {
        Path path = Files.write(Files.createTempFile(Path.of(""), "pages", null), new byte[1 << 16]);
        try (FileChannel channel = FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            touch(channel.map(FileChannel.MapMode.PRIVATE, 0, 1 << 16));
            // Events at the very end of a piece of work are not compared.
            LockSupport.parkNanos(2_000_000);
        }
    }

    private static void touch(ByteBuffer pages) {
        for (int at = 0; at < pages.limit(); at += 4096) {
            pages.put(at, (byte) 1);
        }
    }

    private interface PipeUser {
        void use(Planted.Work waitOnce) throws Exception;
    }

    /** A write to a full pipe is a stall on a virtual thread too, which parks for a socket. */
    private static void withSlowPipe(int millis, PipeUser user) throws Exception {
        // Not in the working directory, which a guest shares with its host.
        Path fifo = Files.createTempDirectory("fifo").resolve("fifo");
        new ProcessBuilder("mkfifo", fifo.toString()).start().waitFor();
        byte[] twiceThePipe = new byte[2 << 16];
        Semaphore writes = new Semaphore(0);
        try (RandomAccessFile pipe = new RandomAccessFile(fifo.toFile(), "rw")) {
            Files.delete(fifo);
            Files.delete(fifo.getParent());
            Planted.start("reader", () -> {
                byte[] read = new byte[twiceThePipe.length];
                while (true) {
                    writes.acquire();
                    Thread.sleep(millis);
                    pipe.readFully(read);
                }
            });
            user.use(() -> {
                writes.release();
                pipe.write(twiceThePipe);
            });
        }
    }

    private static void awaitInput() throws Exception {
        try (Peer peer = new Peer(connection -> {
                    Script.pause();
                    connection.getOutputStream().write(1);
                });
                Socket connection = peer.connect()) {
            Peer.ask(connection, 0);
        }
    }

    private static void shortWaits(int count) throws Exception {
        try (Peer peer = Peer.slowAsAsked();
                Socket connection = peer.connect()) {
            Request.handle("short-waits", peer, () -> Deep.run("short-waits", number -> queryOften(connection, count)));
        }
    }

    private static void queryOften(Socket connection, int count) throws IOException {
        for (int i = 0; i < count; i++) {
            Peer.ask(connection, 1);
        }
    }

    private static void wake(int count) throws Exception {
        for (int i = 0; i < count; i++) {
            Semaphore permits = new Semaphore(0);
            FutureTask<?> waiter = Planted.start("waiter", () -> Request.handle("wakes", "", permits::acquire));
            while (!permits.hasQueuedThreads()) {
                Thread.sleep(1);
            }
            Thread.sleep(STALL_MILLIS);
            Deep.run("wakes", number -> release(permits));
            waiter.get();
        }
    }

    /** Hands a monitor on from compiled code, which calls the JVM for that without a note of its frames. */
    private static void unlock(int count) throws Exception {
        Object lock = new Object();
        for (int i = 0; i < 20_000; i++) {
            whileLocked(lock, () -> {});
        }
        for (int i = 0; i < count; i++) {
            List<FutureTask<?>> waiters = new ArrayList<>();
            Planted.Work contend = () -> {
                waiters.add(Planted.start(
                        "waiter", () -> Request.handle("unlocks", "", () -> whileLocked(lock, () -> {}))));
                Thread.sleep(4 * STALL_MILLIS);
            };
            Deep.run("unlocks", number -> whileLocked(lock, contend));
            waiters.get(0).get();
        }
    }

    private static void whileLocked(Object lock, Planted.Work work) throws Exception {
        synchronized (lock) {
            work.run();
        }
    }

    private static void release(Semaphore permits) {
        permits.release();
    }
}
