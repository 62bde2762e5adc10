package dev.bpfjfr.linux.time;

import dev.bpfjfr.linux.KernelFiles;
import dev.bpfjfr.linux.sys.Syscall;
import java.util.concurrent.TimeUnit;

/**
 * The clock of {@code bpf_ktime_get_ns} and of perf records: the host's CLOCK_MONOTONIC, without any time namespace's
 * offset.
 */
public final class KernelClock {
    private static final long NAMESPACE_OFFSET = readOffset("monotonic");
    private static final long BOOT_OFFSET = readOffset("boottime");

    private KernelClock() {}

    public static long now() {
        return System.nanoTime() - NAMESPACE_OFFSET;
    }

    /** The same instant on the clock of {@link System#nanoTime()}. */
    public static long toNanoTime(long kernelTime) {
        return kernelTime + NAMESPACE_OFFSET;
    }

    public static long fromNanoTime(long nanoTime) {
        return nanoTime - NAMESPACE_OFFSET;
    }

    public static long toEpochMillis(long kernelTime) {
        return System.currentTimeMillis() - TimeUnit.NANOSECONDS.toMillis(now() - kernelTime);
    }

    /** Converts from the host's CLOCK_BOOTTIME, which also counts the time that the machine was suspended. */
    public static long fromBootTime(long bootTime) {
        return now() - (Syscall.bootTime() - BOOT_OFFSET - bootTime);
    }

    private static long readOffset(String clock) {
        for (String line : KernelFiles.lines("/proc/self/timens_offsets")) {
            String[] words = line.split(" +", -1);
            if (words[0].equals(clock)) {
                return TimeUnit.SECONDS.toNanos(Long.parseLong(words[1])) + Long.parseLong(words[2]);
            }
        }
        return 0;
    }
}
