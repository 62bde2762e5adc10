package dev.bpfjfr.it.apps;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;

/** The soak's application: threads come and go, each making calls, with a burst now and then that overloads the rings. */
public final class Churn {
    private static final int CALLS_PER_THREAD = 10;
    private static final int CALLS_PER_BURST = 300_000;
    private static final long NANOS_BETWEEN_BURSTS = TimeUnit.SECONDS.toNanos(20);

    private static volatile boolean ending;
    private static long calls;
    private static long threads;

    private Churn() {}

    /** Prints the bytes of metaspace in use for each line of input, and at its end the calls and threads made. */
    public static void main(String[] arguments) throws Exception {
        System.load(System.getProperty("workload"));
        FutureTask<?> churn = new FutureTask<>(Churn::churn);
        new Thread(churn, "churn").start();
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        while (input.readLine() != null) {
            System.out.println(ManagementFactory.getMemoryPoolMXBeans().stream()
                    .filter(pool -> pool.getName().equals("Metaspace"))
                    .mapToLong(pool -> pool.getUsage().getUsed())
                    .sum());
            System.out.println("measured");
        }
        ending = true;
        churn.get();
        System.out.println(calls + " " + threads);
    }

    private static Void churn() throws InterruptedException {
        long lastBurst = System.nanoTime() - NANOS_BETWEEN_BURSTS;
        while (!ending) {
            boolean burst = System.nanoTime() - lastBurst >= NANOS_BETWEEN_BURSTS;
            lastBurst = burst ? System.nanoTime() : lastBurst;
            int count = burst ? CALLS_PER_BURST : CALLS_PER_THREAD;
            Thread worker = new Thread(() -> Workloads.flood(count), "worker");
            worker.start();
            worker.join();
            calls += count;
            threads++;
            Thread.sleep(2);
        }
        return null;
    }
}
