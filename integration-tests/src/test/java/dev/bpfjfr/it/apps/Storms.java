package dev.bpfjfr.it.apps;

import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Floods of stalls. Usage: {@code Storms reads|spin|spin-unread|calls THREADS SECONDS}. */
public final class Storms {
    public static final int READ_MILLIS = 25;
    private static volatile long sink;

    private Storms() {}

    public static void main(String[] arguments) throws Exception {
        int threads = Integer.parseInt(arguments[1]);
        long nanos = TimeUnit.SECONDS.toNanos(Integer.parseInt(arguments[2]));
        switch (arguments[0]) {
            case "reads" -> reads(threads, nanos);
            case "spin" -> together(threads, nanos, Storms::spinAndTellClock);
            case "spin-unread" -> Workloads.whileUnread(() -> together(threads, nanos, Storms::spinAndTellClock));
            case "calls" -> together(threads, nanos, Storms::keepCalling);
            default -> throw new IllegalArgumentException(arguments[0]);
        }
    }

    /** Each worker's reads block for a moment, all the time. One read of the thread {@code rare} lasts throughout. */
    private static void reads(int threads, long nanos) throws Exception {
        List<Pipe> pipes = new ArrayList<>();
        List<FutureTask<?>> readers = new ArrayList<>();
        Semaphore ready = new Semaphore(0);
        for (int i = 0; i <= threads; i++) {
            Pipe pipe = Pipe.open();
            pipes.add(pipe);
            readers.add(Planted.start(i == 0 ? "rare" : "worker", () -> {
                ready.release();
                readToEnd(pipe);
            }));
        }
        ready.acquire(threads + 1);
        int rounds = 0;
        for (long end = System.nanoTime() + nanos; System.nanoTime() < end; rounds++) {
            Thread.sleep(READ_MILLIS);
            for (Pipe pipe : pipes.subList(1, pipes.size())) {
                pipe.sink().write(ByteBuffer.allocate(1));
            }
        }
        Thread.sleep(READ_MILLIS);
        for (Pipe pipe : pipes) {
            pipe.sink().close();
        }
        for (FutureTask<?> reader : readers) {
            reader.get();
        }
        System.out.println((rounds + 1) * threads);
    }

    private static void readToEnd(Pipe pipe) throws Exception {
        while (pipe.source().read(ByteBuffer.allocate(1)) > 0) {
            sink++;
        }
    }

    private interface Until {
        void run(long end) throws Exception;
    }

    private static void together(int threads, long nanos, Until work) throws Exception {
        // Loads the classes, which would otherwise be done by one thread among thousands.
        work.run(0);
        long begin = System.nanoTime() + TimeUnit.SECONDS.toNanos(1);
        List<FutureTask<?>> workers = new ArrayList<>();
        for (int i = 0; i < threads; i++) {
            workers.add(Planted.start("worker", () -> {
                LockSupport.parkNanos(begin - System.nanoTime());
                work.run(begin + nanos);
            }));
        }
        for (FutureTask<?> worker : workers) {
            worker.get();
        }
    }

    private static void spinAndTellClock(long end) {
        while (System.nanoTime() < end) {
            sink++;
        }
        Planted clock = new Planted();
        clock.onCpu = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
        clock.commit();
    }

    private static void keepCalling(long end) {
        while (System.nanoTime() < end) {
            handle();
        }
    }

    private static void handle() {
        LockSupport.parkNanos(1_000_000);
        for (long end = System.nanoTime() + 200_000; System.nanoTime() < end; ) {
            sink++;
        }
    }
}
