package dev.bpfjfr.bench.workloads;

import java.io.IOException;
import java.io.RandomAccessFile;

/** Makes as many lseek calls as its argument says. */
public final class Seeks {
    /** Tells these calls from the JVM's own. */
    public static final long FIRST_OFFSET = 1L << 30;

    private Seeks() {}

    static void seek(int count) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile("/dev/zero", "r")) {
            for (int i = 0; i < count; i++) {
                file.seek(FIRST_OFFSET + i);
            }
        }
    }

    public static void main(String[] arguments) throws Exception {
        Cue.measured(() -> {
            seek(Integer.parseInt(arguments[0]));
            return "";
        });
    }
}
