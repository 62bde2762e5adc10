package dev.bpfjfr.agent.jvm.requests;

import dev.bpfjfr.protocol.LogScale;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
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
    private static final int MAX_FOR_REFUSED = 100;
    private static final int MAX_FOR_PATHS = 200;
    private static final int MAX_FOR_ROUTES = 500;

    private static final int SLOTS = 2048;

    /** A bucket's middle is within 3.2% of each duration in it. */
    private static final LogScale SCALE = new LogScale(4);

    record Bucket(long nanos, int count) {}

    static final class Named {
        final String name;
        private final AtomicIntegerArray counts = new AtomicIntegerArray(SCALE.size());
        private volatile boolean isUsed;
        private boolean isRecent;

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
            isRecent = true;
            List<Bucket> buckets = new ArrayList<>();
            for (int i = 0; i < counts.length(); i++) {
                if (counts.get(i) != 0) {
                    buckets.add(new Bucket(SCALE.middle(i), counts.getAndSet(i, 0)));
                }
            }
            return buckets;
        }
    }

    private record Table(AtomicReferenceArray<@Nullable Named> slots, AtomicInteger size) {
        Table() {
            this(new AtomicReferenceArray<>(SLOTS), new AtomicInteger());
        }

        Stream<Named> names() {
            return IntStream.range(0, SLOTS).mapToObj(slots::get).filter(Objects::nonNull);
        }
    }

    private volatile Table table = new Table();

    /** A thread may still count in the table that was replaced last. */
    private Table replaced = table;

    private final Named other = new Named(OTHER);

    Named named(RequestName name, int status) {
        CharSequence text = name.finish();
        int hash = 0;
        for (int i = 0; i < text.length(); i++) {
            hash = 31 * hash + text.charAt(i);
        }
        int limit = name.isRoute() ? MAX_FOR_ROUTES : status >= 300 && status < 500 ? MAX_FOR_REFUSED : MAX_FOR_PATHS;
        Table current = table;
        AtomicReferenceArray<@Nullable Named> slots = current.slots;
        AtomicInteger size = current.size;
        int slot = slotOf(hash);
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

    private static int slotOf(int hash) {
        return (hash ^ (hash >>> 16)) & (SLOTS - 1);
    }

    /** Those with counts to drain. One thread at a time may call this and {@link #expire}. */
    List<Named> used() {
        return Stream.of(table.names(), replaced.names(), Stream.of(other))
                .flatMap(names -> names)
                .filter(named -> named.isUsed)
                .distinct()
                .toList();
    }

    /** Makes room by forgetting the names that have not been used since the previous call. */
    void expire() {
        Table kept = new Table();
        table.names().filter(named -> named.isRecent || named.isUsed).forEach(named -> {
            named.isRecent = false;
            int slot = slotOf(named.name.hashCode());
            while (!kept.slots.compareAndSet(slot, null, named)) {
                slot = (slot + 1) & (SLOTS - 1);
            }
            kept.size.incrementAndGet();
        });
        replaced = table;
        table = kept;
    }
}
