package dev.bpfjfr.linux.proc;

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

    /** Null for the empty text of a thread that has ended. */
    public static @Nullable ThreadStat parse(String text) {
        int nameEnd = text.lastIndexOf(')');
        if (nameEnd < 0) {
            return null;
        }
        String[] fields = text.substring(nameEnd + 2).split(" ", START_TIME + 2);
        return new ThreadStat(
                text.substring(text.indexOf('(') + 1, nameEnd),
                Long.parseLong(fields[MAJOR_FAULTS]),
                Long.parseLong(fields[START_TIME]) * NANOS_PER_TICK);
    }
}
