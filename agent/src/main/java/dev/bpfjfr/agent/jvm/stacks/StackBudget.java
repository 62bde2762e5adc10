package dev.bpfjfr.agent.jvm.stacks;

import dev.bpfjfr.protocol.TokenBucket;
import dev.bpfjfr.protocol.messages.Throttle;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What Java stacks may cost, in CPU time and in bytes of the recording. As either runs low, a stall must last longer to
 * get a stack, so that short stalls do not crowd out a long one. Any thread may use it.
 */
final class StackBudget {
    private static final long MILLISECOND = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);

    private static final long BYTES_PER_SECOND = 70_000;
    private static final long BURST_SECONDS = 10;
    private static final int LEAST_STACK_BYTES = 600;
    private static final int SHARES = 32;
    private static final int SHARES_FOR_LONG_STALL = 8;
    private static final long LONG_STALL_NANOS = 100 * MILLISECOND;

    /** Without a throttle, bytes are free and the usual budget is this many times as large. */
    private static final int MAX_SCALE = 8;

    /** This many stalls in a second or at once are a flood, and so are this many queued threads for each CPU. */
    private static final int FLOOD_RATE = 100;

    private static final int FLOOD_QUEUED_PER_CPU = 5;

    /** A little more than the time from one batch of events to the next. */
    private static final long FLOOD_NANOS = 1500 * MILLISECOND;

    /** The age that a stall needs doubles this often while the second half of the burst is spent. */
    private static final int DOUBLINGS = 8;

    private static final long MAX_AGE = SECOND;
    private static final long HANDSHAKE_NANOS = 200_000;

    /** HotSpot polls until the target has run, which takes about one time slice for each thread that is queued. */
    private static final long NANOS_PER_QUEUED_THREAD = 40_000;

    private final TokenBucket usual;
    private final TokenBucket inFlood;
    private final TokenBucket unthrottled;
    private final TokenBucket bytes;
    private final int cpus;
    private final LongSupplier nanoTime;
    private final Rate requests = new Rate();
    private final Rate events = new Rate();
    private boolean isThrottled = true;
    private long floodEnds;
    private long dueStallStart;
    private long due = Long.MAX_VALUE;

    StackBudget(Throttle throttle, int cpus, LongSupplier nanoTime) {
        this.cpus = cpus;
        this.nanoTime = nanoTime;
        double scale = Math.min(MAX_SCALE, throttle.scale());
        usual = bucket(12 * scale, 400 * scale, nanoTime);
        // The poller is busy then, and needs most of what the agent may take.
        inFlood = bucket(scale, 20 * scale, nanoTime);
        unthrottled = bucket(12 * MAX_SCALE, 400 * MAX_SCALE, nanoTime);
        long bytesPerSecond = (long) (BYTES_PER_SECOND * throttle.scale());
        bytes = new TokenBucket(bytesPerSecond, bytesPerSecond * BURST_SECONDS, nanoTime);
        floodEnds = nanoTime.getAsLong();
    }

    private static TokenBucket bucket(double millisPerSecond, double burstMillis, LongSupplier nanoTime) {
        return new TokenBucket((long) (millisPerSecond * MILLISECOND), (long) (burstMillis * MILLISECOND), nanoTime);
    }

    /** Declares a flood when something happens too often. */
    private final class Rate {
        private long since;
        private int count;

        void count() {
            long now = nanoTime.getAsLong();
            if (count == 0 || now - since > SECOND * 9 / 10) {
                since = now;
                count = 0;
            }
            if (++count >= FLOOD_RATE) {
                floodEnds = now + FLOOD_NANOS;
            }
        }
    }

    private boolean isFlood() {
        return nanoTime.getAsLong() - floodEnds < 0;
    }

    private TokenBucket bucket() {
        return !isThrottled ? unthrottled : isFlood() ? inFlood : usual;
    }

    synchronized void setThrottled(boolean throttled) {
        isThrottled = throttled;
    }

    /**
     * @param stalled how many threads are in a stall that is old enough for a stack, and has none
     * @param queued how many threads wait for a CPU
     */
    synchronized void noteThreads(int stalled, int queued) {
        if (stalled >= FLOOD_RATE || queued >= FLOOD_QUEUED_PER_CPU * cpus) {
            floodEnds = nanoTime.getAsLong() + FLOOD_NANOS;
        }
    }

    synchronized void spend(long cpuNanos) {
        bucket().spend(cpuNanos);
    }

    synchronized void noteEvent() {
        events.count();
    }

    /** For a stack's text. The collector limits the rest of an event. */
    synchronized void spendBytes(int count) {
        bytes.spend(isThrottled ? count : 0);
    }

    /**
     * Pays for the text of a copied stack. It gets a share of what is left, so that in a flood the stalls keep their innermost
     * frames. Null if nothing is left.
     */
    synchronized @Nullable String affordable(List<String> frames, long stallNanos) {
        long balance = bytes.balance();
        if (isThrottled && balance <= 0) {
            return null;
        }
        int shares = stallNanos >= LONG_STALL_NANOS ? SHARES_FOR_LONG_STALL : SHARES;
        long allowed = isThrottled ? Math.max(LEAST_STACK_BYTES, balance / shares) : Long.MAX_VALUE;
        StringJoiner text = new StringJoiner("\n");
        for (int i = 0; i < frames.size() && text.length() < allowed; i++) {
            text.add(frames.get(i));
        }
        spendBytes(text.length());
        return text.toString();
    }

    /** What a request will cost, for a thread that may have to wait for that many others. */
    static long estimate(int queuedAhead) {
        return HANDSHAKE_NANOS + queuedAhead * NANOS_PER_QUEUED_THREAD;
    }

    /** Sets the cost of a request aside, since it cannot be cancelled. Returns what gives that back. */
    synchronized Runnable reserve(long estimate) {
        TokenBucket bucket = bucket();
        requests.count();
        bucket.spend(estimate);
        return () -> bucket.spend(-estimate);
    }

    /**
     * When a stall gets its stack. Asking again about the same stall never gives a later time: each look at the threads
     * is paid from the budget, and would put the stack off for ever.
     */
    synchronized long due(long stallStart, long leastAge, long estimate, long now) {
        long affordable = Math.max(stallStart + age(leastAge), now + nanosUntilAffordable(estimate));
        due = stallStart == dueStallStart ? Math.min(due, affordable) : affordable;
        dueStallStart = stallStart;
        return due;
    }

    /** How long until such a request may be made, unless a flood ends first; 0 if it may now. */
    private long nanosUntilAffordable(long estimate) {
        TokenBucket bucket = bucket();
        return Math.max(
                bucket.nanosUntil(Math.min(estimate, bucket.burst() * 9 / 10)), isThrottled ? bytes.nanosUntil(0) : 0);
    }

    /** The age from which a stall gets a stack now, given that at which it would with a full budget. */
    synchronized long age(long least) {
        double shortage = Math.max(shortage(bucket()), isThrottled ? shortage(bytes) : 0);
        return Math.max(least, Math.min(MAX_AGE, (long) (least * Math.pow(2, DOUBLINGS * shortage))));
    }

    private static double shortage(TokenBucket bucket) {
        return Math.min(1, Math.max(0, 1 - 2.0 * bucket.balance() / bucket.burst()));
    }
}
