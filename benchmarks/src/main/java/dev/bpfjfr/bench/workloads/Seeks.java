package dev.bpfjfr.bench.workloads;

import java.io.IOException;
import java.io.RandomAccessFile;

/** Makes lseek calls. Usage: {@code Seeks CALLS WARM_UP_CALLS}. */
public final class Seeks {
    /** Measured calls use offsets from here up, which distinguishes them from the JVM's own lseek calls. */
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
        // Warms up the JIT, for this loop and for the agent's. These offsets take as many bytes in the recording as the
        // measured ones, but are below FIRST_OFFSET and so are not counted.
        seek(FIRST_OFFSET / 2, Integer.parseInt(arguments[1]));
        Cue.measured(() -> {
            seek(FIRST_OFFSET, count);
            return "";
        });
    }
}
