package dev.bpfjfr.agent.jvm.requests;

import dev.bpfjfr.protocol.LogScale;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Counts every request by name and duration. Any thread may count, without a lock, and allocates only for a new name. */
final class RequestCounts {
    static final String OTHER = "other";

    // A name is made only while there are fewer than these. So a scanner's misses leave room for paths, and those for
    // routes.
    private static final int MAX_FOR_NOT_FOUND = 100;
    private static final int MAX_FOR_PATHS = 200;
    private static final int MAX_FOR_ROUTES = 500;

    private static final int NOT_FOUND = 404;
    private static final int SLOTS = 2048;

    /** A bucket's middle is within 3.2% of each duration in it. */
    private static final LogScale SCALE = new LogScale(4);

    record Bucket(long nanos, int count) {}

    static final class Named {
        final String name;
        private final AtomicIntegerArray counts = new AtomicIntegerArray(SCALE.size());
        private volatile boolean isUsed;

        private Named(String name) {
            this.name = name;
        }

        void count(long nanos) {
            counts.incrementAndGet(SCALE.bucket(nanos));
            if (!isUsed) {
                isUsed = true;
            }
        }

        /** What was counted since the previous call. */
        List<Bucket> drain() {
            isUsed = false;
            List<Bucket> buckets = new ArrayList<>();
            for (int i = 0; i < counts.length(); i++) {
                if (counts.get(i) != 0) {
                    buckets.add(new Bucket(SCALE.middle(i), counts.getAndSet(i, 0)));
                }
            }
            return buckets;
        }
    }

    private final AtomicReferenceArray<@Nullable Named> slots = new AtomicReferenceArray<>(SLOTS);
    private final AtomicInteger size = new AtomicInteger();
    private final Named other = new Named(OTHER);

    Named named(RequestName name, int status) {
        CharSequence text = name.finish();
        int hash = 0;
        for (int i = 0; i < text.length(); i++) {
            hash = 31 * hash + text.charAt(i);
        }
        int limit = name.isRoute() ? MAX_FOR_ROUTES : status == NOT_FOUND ? MAX_FOR_NOT_FOUND : MAX_FOR_PATHS;
        int slot = (hash ^ hash >>> 16) & (SLOTS - 1);
        while (true) {
            Named known = slots.get(slot);
            if (known != null) {
                if (known.name.hashCode() == hash && known.name.contentEquals(text)) {
                    return known;
                }
                slot = (slot + 1) & (SLOTS - 1);
            } else if (size.get() >= limit) {
                return other;
            } else if (size.incrementAndGet() > limit || !slots.compareAndSet(slot, null, new Named(text.toString()))) {
                size.decrementAndGet();
            }
        }
    }

    List<Named> used() {
        return Stream.concat(IntStream.range(0, SLOTS).mapToObj(slots::get), Stream.of(other))
                .filter(named -> named != null && named.isUsed)
                .toList();
    }
}
