package dev.bpfjfr.linux;

import java.util.concurrent.TimeUnit;

/** The clock of {@code bpf_ktime_get_ns} and of perf records: the host's CLOCK_MONOTONIC, whatever the namespace. */
public final class KernelClock {
    private static final long NAMESPACE_OFFSET = readOffset();

    private KernelClock() {}

    public static long now() {
        return System.nanoTime() - NAMESPACE_OFFSET;
    }

    /** The same instant on the clock of {@link System#nanoTime()}. */
    public static long toNanoTime(long kernelTime) {
        return kernelTime + NAMESPACE_OFFSET;
    }

    private static long readOffset() {
        for (String line : KernelFiles.lines("/proc/self/timens_offsets")) {
            String[] words = line.split(" +", -1);
            if (words[0].equals("monotonic")) {
                return TimeUnit.SECONDS.toNanos(Long.parseLong(words[1])) + Long.parseLong(words[2]);
            }
        }
        return 0;
    }
}
