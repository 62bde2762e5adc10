package dev.bpfjfr.samples;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;

/** A reading of this thread's clocks, in nanoseconds. It is independent of the agent, so it can check the agent. */
record ThreadClock(long wall, long onCpu, long queued) {
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    static ThreadClock now() throws IOException {
        while (true) {
            long queued = queuedTime();
            ThreadClock clock = new ThreadClock(System.nanoTime(), cpuTime(), queued);
            // A preemption between the readings would pass for sleep.
            if (queuedTime() == queued) {
                return clock;
            }
        }
    }

    private static long queuedTime() throws IOException {
        return Long.parseLong(
                Files.readString(Path.of("/proc/thread-self/schedstat")).split(" ", -1)[1]);
    }

    static long cpuTime() {
        return THREADS.getCurrentThreadCpuTime();
    }

    long queuedSince() throws IOException {
        return now().queued - queued;
    }

    long asleepSince() throws IOException {
        ThreadClock now = now();
        return Math.max(0, (now.wall - wall) - (now.onCpu - onCpu) - (now.queued - queued));
    }
}
