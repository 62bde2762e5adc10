package dev.bpfjfr.it.faults;

import static dev.bpfjfr.it.faults.Tasks.on;
import static dev.bpfjfr.it.faults.Tasks.request;

import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.nio.channels.Selector;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import jdk.jfr.Recording;

/** One request for each way of waiting that {@code explain} has to tell apart. It is safe on any machine. */
public final class Waits {
    public static final int MILLIS = 500;

    private static final class Ledger {}

    private Waits() {}

    /** With JDK 21 or newer: a virtual thread that is pinned in a slow read, beside one that only sleeps. */
    public static void main(String[] none) throws Exception {
        Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
        Method start = Class.forName("java.lang.Thread$Builder").getMethod("start", Runnable.class);
        Process slow = new ProcessBuilder("sh", "-c", "read go; sleep 0.5; echo").start();
        FutureTask<?> reader = Tasks.task(() -> request("read", () -> {
            slow.getOutputStream().close();
            slow.getInputStream().read();
        }));
        FutureTask<?> sleeper = Tasks.task(() -> request("sleep", () -> Thread.sleep(MILLIS)));
        start.invoke(builder, sleeper);
        start.invoke(builder, reader);
        reader.get();
        sleeper.get();
    }

    static void run() throws Exception {
        on("sleeper", () -> request("sleep", () -> Thread.sleep(MILLIS)));
        on("parker", () -> request("park", () -> new CountDownLatch(1).await(MILLIS, TimeUnit.MILLISECONDS)));
        on("locker", Waits::contend);
        on("collector", () -> request("gc", System::gc));
        try (Selector selector = Selector.open()) {
            on("selector", () -> request("select", () -> selector.select(MILLIS)));
        }
        readAcrossChunks();
    }

    private static void contend() throws Exception {
        Ledger lock = new Ledger();
        CountDownLatch held = new CountDownLatch(1);
        Tasks.start("holder", () -> {
            synchronized (lock) {
                held.countDown();
                Thread.sleep(MILLIS);
            }
        });
        held.await();
        request("lock", () -> {
            synchronized (lock) {
                held.countDown();
            }
        });
    }

    private static void readAcrossChunks() throws Exception {
        Pipe pipe = Pipe.open();
        FutureTask<?> reader =
                Tasks.start("reader", () -> request("read", () -> pipe.source().read(ByteBuffer.allocate(1))));
        Thread.sleep(MILLIS);
        // Starting a recording ends a chunk, and so does closing it.
        try (Recording other = new Recording()) {
            other.start();
        }
        Thread.sleep(MILLIS);
        pipe.sink().write(ByteBuffer.allocate(1));
        reader.get();
    }
}
