package dev.bpfjfr.bench.workloads;

import java.io.IOException;
import java.io.RandomAccessFile;

/** Makes as many lseek calls as its argument says. */
public final class Seeks {
    /** Tells these calls from the JVM's own. */
    public static final long FIRST_OFFSET = 1L << 30;

    private Seeks() {}

    static void seek(long firstOffset, int count) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile("/dev/zero", "r")) {
            for (int i = 0; i < count; i++) {
                file.seek(firstOffset + i);
            }
        }
    }

    public static void main(String[] arguments) throws Exception {
        int count = Integer.parseInt(arguments[0]);
        // The JIT's work on this loop and on the agent's is start-up. These offsets take as much room, and are not
        // counted.
        seek(FIRST_OFFSET / 2, count);
        Cue.measured(() -> {
            seek(FIRST_OFFSET, count);
            return "";
        });
    }
}
