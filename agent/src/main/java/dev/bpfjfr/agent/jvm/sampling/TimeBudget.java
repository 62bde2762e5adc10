package dev.bpfjfr.agent.jvm.sampling;

import dev.bpfjfr.protocol.TokenBucket;

/** A share of the sampler's time, for work whose cost the load decides. */
final class TimeBudget {
    private final TokenBucket nanos;
    private final SamplerClock clock;

    TimeBudget(SamplerClock clock, double shareOfCore, long burstMillis) {
        this.clock = clock;
        nanos = new TokenBucket((long) (shareOfCore * 1e9), burstMillis * 1_000_000, System::nanoTime);
    }

    boolean isLeft() {
        return nanos.balance() > 0;
    }

    /** @param weight how many times as much the work costs the whole JVM */
    void spendSince(long start, int weight) {
        nanos.spend(weight * clock.workSince(start));
    }
}
