package dev.bpfjfr.services.spring;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The scheduler's totals for the current thread. On a virtual thread they are its carrier's, so two readings can be
 * compared only if it did not park between them.
 */
record ThreadClock(long wall, long onCpu, long queued) {
    static ThreadClock now() throws IOException {
        String[] totals =
                Files.readString(Path.of("/proc/thread-self/schedstat")).split(" ", -1);
        return new ThreadClock(System.nanoTime(), Long.parseLong(totals[0]), Long.parseLong(totals[1]));
    }

    ThreadClock since(ThreadClock start) {
        return new ThreadClock(wall - start.wall, onCpu - start.onCpu, queued - start.queued);
    }

    long asleep() {
        return Math.max(0, wall - onCpu - queued);
    }
}
