package dev.bpfjfr.linux.proc;

import dev.bpfjfr.linux.KernelFiles;
import org.jspecify.annotations.Nullable;

/**
 * The fields of /proc/self/task/TID/stat that the agent uses.
 *
 * @param startNanos since the host booted, to 10 ms
 */
public record ThreadStat(String name, long majorFaults, long startNanos) {
    private static final long NANOS_PER_TICK = 10_000_000;

    /** Indexes into the fields that follow the name. */
    private static final int MAJOR_FAULTS = 9;

    private static final int START_TIME = 19;

    /** Null if the thread has ended. */
    public static @Nullable ThreadStat of(int tid) {
        return parse(KernelFiles.text("/proc/self/task/" + tid + "/stat"));
    }

    public static @Nullable ThreadStat ofCurrentThread() {
        return parse(KernelFiles.text("/proc/thread-self/stat"));
    }

    private static @Nullable ThreadStat parse(@Nullable String text) {
        int nameEnd = text == null ? -1 : text.lastIndexOf(')');
        if (text == null || nameEnd < 0) {
            return null;
        }
        String[] fields = text.substring(nameEnd + 2).split(" ", START_TIME + 2);
        return new ThreadStat(
                text.substring(text.indexOf('(') + 1, nameEnd),
                Long.parseLong(fields[MAJOR_FAULTS]),
                Long.parseLong(fields[START_TIME]) * NANOS_PER_TICK);
    }
}
