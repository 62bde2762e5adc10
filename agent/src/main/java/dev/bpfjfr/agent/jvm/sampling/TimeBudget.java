package dev.bpfjfr.agent.jvm.sampling;

import dev.bpfjfr.protocol.TokenBucket;

/** A share of the sampler's time, for work whose cost the load decides. */
final class TimeBudget {
    private final TokenBucket nanos;
    private final SamplerClock clock;
    private long unreported;

    TimeBudget(SamplerClock clock, double shareOfCore, long burstMillis) {
        this.clock = clock;
        nanos = new TokenBucket((long) (shareOfCore * 1e9), burstMillis * 1_000_000, System::nanoTime);
    }

    boolean isLeft() {
        return nanos.balance() > 0;
    }

    /** @param weight how many times as much the work costs the whole JVM */
    void spendSince(long start, int weight) {
        long spent = clock.workSince(start);
        nanos.spend(weight * spent);
        unreported += spent;
    }

    /** The time that was spent since the previous call. */
    long takeSpent() {
        long spent = unreported;
        unreported = 0;
        return spent;
    }
}
