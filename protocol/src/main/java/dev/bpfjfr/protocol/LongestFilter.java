package dev.bpfjfr.protocol;

import java.util.concurrent.atomic.AtomicIntegerArray;

/**
 * Lets through each duration that is among the longest so far in a period. Of N in random order, about
 * limit * (1 + ln(N / limit)) pass. Any thread may use it: it takes no lock, so a race can let a few more pass.
 */
public final class LongestFilter {
    private static final LogScale SCALE = new LogScale(2);

    private final AtomicIntegerArray passed = new AtomicIntegerArray(SCALE.size());
    private volatile int limit;
    private volatile int lowestBucket;
    private volatile int highestBucket;

    public LongestFilter(int limit) {
        this.limit = limit;
    }

    public boolean passes(long nanos) {
        int bucket = SCALE.bucket(nanos);
        if (bucket < lowestBucket) {
            return false;
        } else if (bucket > highestBucket) {
            highestBucket = bucket;
        }
        int asLong = 0;
        for (int i = highestBucket; i >= bucket; i--) {
            asLong += passed.get(i);
        }
        if (asLong >= limit) {
            lowestBucket = bucket + 1;
            return false;
        }
        passed.incrementAndGet(bucket);
        return true;
    }

    public void startPeriod(int newLimit) {
        for (int i = 0; i < passed.length(); i++) {
            passed.set(i, 0);
        }
        limit = newLimit;
        highestBucket = 0;
        lowestBucket = 0;
    }
}
