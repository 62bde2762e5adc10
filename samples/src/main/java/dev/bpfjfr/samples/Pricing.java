package dev.bpfjfr.samples;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A short computation, on a thread that has to share its CPU with a more important process. */
final class Pricing {
    private static final long WORK_NANOS = TimeUnit.MILLISECONDS.toNanos(8);

    private Pricing() {}

    /** Pins the calling thread to the hog's CPU, and lowers its priority. Returns the thread's id. */
    static String shareCpuWithHog() throws IOException, InterruptedException {
        String tid = String.valueOf(
                Files.readSymbolicLink(Path.of("/proc/thread-self")).getFileName());
        Programs.quietly(List.of("taskset", "--pid", "--cpu-list", Hog.cpu(), tid));
        Programs.quietly(List.of("renice", "15", "--pid", tid));
        return tid;
    }

    static long quote() throws IOException {
        ThreadClock start = ThreadClock.now();
        while (ThreadClock.cpuTime() - start.onCpu() < WORK_NANOS) {
            Thread.onSpinWait();
        }
        return start.queuedSince();
    }
}
