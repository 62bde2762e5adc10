package dev.bpfjfr.agent.jvm.virtual;

import dev.bpfjfr.jfr.hotspot.JdkAccess;
import dev.bpfjfr.jfr.hotspot.MonitorOwners;
import dev.bpfjfr.protocol.TokenBucket;
import org.jspecify.annotations.Nullable;

/** Names the thread that left a monitor to a virtual thread, where no BPF program sees it wake the JDK's unblocker. */
public final class MonitorReleasers {
    private static final int MOST_PERIODS_BETWEEN_ATTEMPTS = 128;

    /** A lookup takes a few microseconds of the JDK's only unblocking thread. */
    private static final long SHORTEST_WAIT_NANOS = 5_000_000;

    private static final long PER_SECOND = 500;

    private final TokenBucket lookups = new TokenBucket(PER_SECOND, PER_SECOND, System::nanoTime);
    private volatile @Nullable MonitorOwners owners;
    private long periods;

    /** For the agent's thread, once a period. An attempt fails while no recording runs, so they go on, ever more rarely. */
    public void prepare(JdkAccess jdk) {
        periods++;
        boolean isDue = Long.bitCount(periods) == 1 || periods % MOST_PERIODS_BETWEEN_ATTEMPTS == 0;
        if (owners == null && isDue && Runtime.version().feature() >= 24) {
            try {
                owners = MonitorOwners.find(jdk);
            } catch (Throwable e) {
                // As at a limit of threads. The holders stay unknown.
            }
        }
    }

    /** For the unblocking thread. A thread id, or 0. */
    long of(Thread blocked, long waitedNanos) throws Throwable {
        MonitorOwners known = owners;
        if (known == null || waitedNanos < SHORTEST_WAIT_NANOS || lookups.balance() <= 0) {
            return 0;
        }
        lookups.spend(1);
        return known.previousOwner(blocked);
    }
}
