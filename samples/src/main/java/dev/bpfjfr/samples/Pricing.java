package dev.bpfjfr.samples;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** A short computation, handed to a thread that has to share its CPU with a higher-priority process. */
final class Pricing implements AutoCloseable {
    private static final long WORK_NANOS = TimeUnit.MILLISECONDS.toNanos(8);

    private static final int STEPS = 20_000;
    private static final int NICER_BY = 15;
    private static final int NICE_FIELD_AFTER_NAME = 16;

    private static long price;

    private final ExecutorService thread = Executors.newSingleThreadExecutor(task -> new Thread(task, "pricing"));

    Pricing() throws InterruptedException, ExecutionException {
        try {
            thread.submit(Pricing::shareCpuWithHog).get();
        } catch (ExecutionException e) {
            // The thread would keep the JVM from exiting.
            thread.shutdown();
            throw e;
        }
    }

    /** Pins the calling thread to the hog's CPU, and lowers its priority. Returns the thread's id. */
    private static String shareCpuWithHog() throws IOException, InterruptedException {
        String tid = String.valueOf(
                Files.readSymbolicLink(Path.of("/proc/thread-self")).getFileName());
        Programs.quietly(List.of("taskset", "--pid", "--cpu-list", Hog.cpu(), tid));
        Programs.quietly(List.of("renice", Integer.toString(nice() + NICER_BY), "--pid", tid));
        return tid;
    }

    /** The calling thread's nice value, which is also the one that the hog inherits. */
    private static int nice() throws IOException {
        String stat = Files.readString(Path.of("/proc/thread-self/stat"));
        return Integer.parseInt(stat.substring(stat.lastIndexOf(") ") + 2).split(" ", -1)[NICE_FIELD_AFTER_NAME]);
    }

    long quote() throws InterruptedException, ExecutionException {
        return thread.submit(Pricing::compute).get();
    }

    private static long compute() throws IOException {
        ThreadClock start = ThreadClock.now();
        while (ThreadClock.cpuTime() - start.onCpu() < WORK_NANOS) {
            for (int step = 0; step < STEPS; step++) {
                price = price * 31 + step;
            }
        }
        return start.queuedSince();
    }

    @Override
    public void close() {
        thread.shutdown();
    }
}
