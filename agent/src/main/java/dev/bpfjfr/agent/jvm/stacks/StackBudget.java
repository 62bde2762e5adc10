package dev.bpfjfr.agent.jvm.stacks;

import dev.bpfjfr.protocol.TokenBucket;
import dev.bpfjfr.protocol.messages.Throttle;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * What Java stacks may cost, in nanoseconds of CPU time. The bytes of stall events are paid from it too. As it runs
 * low, a stall must last longer to get a stack, so the longest stalls have theirs in any flood. Any thread may use it.
 */
final class StackBudget {
    /** 0.6% of a core, or 100 kB of events. */
    private static final long NANOS_PER_SECOND = TimeUnit.MILLISECONDS.toNanos(6);

    private static final long NANOS_PER_BYTE = 60;

    /** A flood keeps the poller busy, so it leaves stacks only a quarter of their budget. */
    private static final long NANOS_PER_EVENT = 45_000;

    private static final int PRICED_EVENTS = 100;
    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);
    private static final int BURST_SECONDS = 8;

    /** Without a throttle, bytes are free and stacks may take a tenth of a core. */
    private static final int MAX_SCALE = 16;

    /** The age that a stall needs doubles this often while the second half of the burst is spent. */
    private static final int DOUBLINGS = 8;

    private static final long MAX_AGE = TimeUnit.SECONDS.toNanos(1);
    private static final long HANDSHAKE_NANOS = TimeUnit.MICROSECONDS.toNanos(200);

    /** HotSpot polls until the target has run, which takes about one time slice for each thread that is queued. */
    private static final long NANOS_PER_QUEUED_THREAD = TimeUnit.MICROSECONDS.toNanos(40);

    private final TokenBucket throttled;
    private final TokenBucket unthrottled;
    private final long nanosPerByte;
    private final LongSupplier nanoTime;
    private volatile TokenBucket bucket;
    private long secondBegan;
    private long events;
    private long eventBytes;

    StackBudget(Throttle throttle, LongSupplier nanoTime) {
        throttled = bucket(Math.min(MAX_SCALE, throttle.scale()), nanoTime);
        unthrottled = bucket(MAX_SCALE, nanoTime);
        bucket = throttled;
        this.nanoTime = nanoTime;
        secondBegan = nanoTime.getAsLong();
        nanosPerByte = (long) (NANOS_PER_BYTE * Math.min(MAX_SCALE, throttle.scale()) / throttle.scale());
    }

    private static TokenBucket bucket(double scale, LongSupplier nanoTime) {
        long perSecond = (long) (NANOS_PER_SECOND * scale);
        return new TokenBucket(perSecond, BURST_SECONDS * perSecond, nanoTime);
    }

    void setThrottled(boolean isThrottled) {
        bucket = isThrottled ? throttled : unthrottled;
    }

    /** A negative amount gives back what {@link #estimate} had set aside. */
    void spend(long cpuNanos) {
        bucket.spend(cpuNanos);
    }

    /** Only the thread that commits events may call this. */
    void spendOnEvent(int bytes) {
        long now = nanoTime.getAsLong();
        // Events come in a batch each second.
        if (now - secondBegan >= SECOND * 9 / 10) {
            secondBegan = now;
            events = 0;
            eventBytes = 0;
        }
        long paid = priceOfEvents();
        events++;
        eventBytes += bytes;
        throttled.spend(bucket.equals(throttled) ? priceOfEvents() - paid : 0);
    }

    private long priceOfEvents() {
        return Math.max(eventBytes * nanosPerByte, Math.min(events, PRICED_EVENTS) * NANOS_PER_EVENT);
    }

    /** What a request will cost. It is set aside beforehand, since a request cannot be cancelled. */
    static long estimate(int queuedAhead) {
        return HANDSHAKE_NANOS + queuedAhead * NANOS_PER_QUEUED_THREAD;
    }

    /** How long until such a request may be made; 0 if it may now. */
    long nanosUntilAffordable(long estimate) {
        TokenBucket current = bucket;
        return current.nanosUntil(Math.min(estimate, current.burst() - HANDSHAKE_NANOS));
    }

    /** The age from which a stall gets a stack now, given that at which it would with a full budget. */
    long age(long least) {
        TokenBucket current = bucket;
        double shortage = Math.min(1, Math.max(0, 1 - 2.0 * current.balance() / current.burst()));
        return Math.max(least, Math.min(MAX_AGE, (long) (least * Math.pow(2, DOUBLINGS * shortage))));
    }
}
