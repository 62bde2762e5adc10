package dev.bpfjfr.it.apps;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Calls methods for {@code method=} to account for, and prints what it sees of that. */
public final class Calls {
    private static volatile long sink;

    private Calls() {}

    /** Loaded a second time, by a class loader that sees nothing but the JDK. */
    public static final class Plugin implements Runnable {
        @Override
        public void run() {
            LockSupport.parkNanos(30_000_000);
        }
    }

    public static void main(String[] steps) throws Exception {
        for (String step : steps) {
            Planted.start(step, () -> run(step)).get();
        }
    }

    private static void run(String step) throws Exception {
        switch (step) {
            case "mixed" -> Stalls.besideHog(() -> Planted.time("", Calls::handleMixed), pid -> {});
            case "nested" -> handleNested(3);
            case "throws" -> rethrow();
            case "overflows" -> overflow();
            case "quick" -> callQuickly();
            case "isolated" -> runIsolated();
            case "jdk" -> new java.util.concurrent.Semaphore(0).tryAcquire(30, TimeUnit.MILLISECONDS);
            case "virtual" -> Stalls.onVirtualThread(() -> handleNested(1));
            case "pause" -> Script.pause();
            default -> throw new IllegalArgumentException(step);
        }
    }

    static void handleMixed() throws Exception {
        for (long until = Planted.schedulerTotals()[0] + 30_000_000; Planted.schedulerTotals()[0] < until; ) {
            sink++;
        }
        Thread.sleep(100);
    }

    static void handleNested(int depth) throws InterruptedException {
        Thread.sleep(30);
        if (depth > 1) {
            handleNested(depth - 1);
        }
    }

    static void handleFailure(IOException failure) throws Exception {
        Thread.sleep(30);
        throw failure;
    }

    private static void rethrow() throws Exception {
        IOException failure = new IOException();
        try {
            handleFailure(failure);
        } catch (IOException e) {
            System.out.println("caught the same: " + (e == failure && e.getSuppressed().length == 0));
        }
    }

    static int quickRecursion(int depth) {
        return quickRecursion(depth + 1) + 1;
    }

    private static void overflow() throws InterruptedException {
        try {
            quickRecursion(0);
        } catch (StackOverflowError e) {
            handleNested(1);
        }
    }

    static void quickCall() {
        sink++;
    }

    private static void callQuickly() throws IOException {
        com.sun.management.ThreadMXBean threads =
                (com.sun.management.ThreadMXBean) java.lang.management.ManagementFactory.getThreadMXBean();
        quickCall();
        Planted loop = new Planted();
        long before = threads.getCurrentThreadAllocatedBytes();
        loop.begin();
        for (int i = 0; i < 1_000_000; i++) {
            quickCall();
        }
        loop.end();
        loop.allocated = threads.getCurrentThreadAllocatedBytes() - before;
        loop.commit();
    }

    private static void runIsolated() throws Exception {
        URL[] path = {Calls.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader(path, null)) {
            ((Runnable) loader.loadClass(Calls.class.getName() + "$Plugin")
                            .getConstructor()
                            .newInstance())
                    .run();
        }
    }
}
