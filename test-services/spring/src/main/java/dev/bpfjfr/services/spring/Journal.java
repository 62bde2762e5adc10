package dev.bpfjfr.services.spring;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** A file that is slow to sync on any disk. Its callers hold a lock. */
final class Journal {
    private static final long SLOW_NANOS = 200_000_000;

    private record Sync(long start, long asleep) {}

    private final String path;
    // Large, so that there are few syncs and each is long. Random, so that no file system can compress it.
    private final byte[] block = new byte[8 << 20];
    private final List<Sync> syncs = new ArrayList<>();

    Journal(String path) {
        this.path = path;
        new Random(1).nextBytes(block);
    }

    /**
     * Tells how long the caller waited for the lock, and how long its holders slept in fsync meanwhile.
     *
     * @param arrival when the caller asked for the lock
     */
    String append(long arrival) throws IOException {
        String truth = Truth.of("lock", System.nanoTime() - arrival) + Truth.of("holdersSync", asleepSince(arrival));
        try (RandomAccessFile file = new RandomAccessFile(path, "rw")) {
            // One sync can be quick, so they are repeated until they add up.
            long end = System.nanoTime() + SLOW_NANOS;
            while (System.nanoTime() < end) {
                file.seek(0);
                file.write(block);
                flush(file);
            }
        }
        return truth;
    }

    private void flush(RandomAccessFile file) throws IOException {
        ThreadClock start = ThreadClock.now();
        file.getFD().sync();
        syncs.add(new Sync(start.wall(), ThreadClock.now().since(start).asleep()));
    }

    /** Of a sync that was under way, only the sleep that cannot have been earlier counts. */
    private long asleepSince(long time) {
        return syncs.stream()
                .mapToLong(sync -> Math.max(0, sync.asleep() - Math.max(0, time - sync.start())))
                .sum();
    }
}
