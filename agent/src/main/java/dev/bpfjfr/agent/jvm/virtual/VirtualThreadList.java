package dev.bpfjfr.agent.jvm.virtual;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.agent.jvm.threads.VirtualWait;
import dev.bpfjfr.protocol.LongestFilter;
import dev.bpfjfr.protocol.catalog.VirtualEvents;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Collects the longest mounts and waits of a period. Hooks add to it without a lock, and once its entries exist without
 * allocating. One thread at a time may drain it.
 */
public final class VirtualThreadList {
    static final int MOST_PER_GROUP = 600;
    private static final int STACKS_PER_GROUP = 8;
    private static final int CAPACITY = 1 << 14;
    private static final long SHORTEST_NANOS = 20_000;
    private static final int FREE = 0;
    private static final int RESERVED = 1;
    private static final int PUBLISHED = 2;

    /** Each has a share of its own, and another for threads in a request or a timed call, so that idle threads crowd out no others. */
    enum Group {
        MOUNT,
        CARRIER,
        SOCKET,
        TIMEOUT,
        PARK,
        MONITOR;

        static Group of(@Nullable VirtualWait wait, boolean timedOut) {
            if (wait == VirtualWait.SOCKET) {
                return SOCKET;
            } else if (wait == VirtualWait.PARK) {
                return timedOut ? TIMEOUT : PARK;
            }
            return wait == null ? CARRIER : MONITOR;
        }

        @SuppressWarnings("EnumOrdinal") // It is never stored.
        int share(boolean isInSpan) {
            return 2 * ordinal() + (isInSpan ? 1 : 0);
        }
    }

    /** A mount, a wait with the wait for a carrier that follows it, or a stack. */
    final class Entry {
        private final int index;
        char type;
        int share;

        /** The length by which it competes in its share. */
        long rank;

        long start;
        long wokenAt;
        long releaserId;
        long end;
        int code;
        int blocker;

        @Nullable
        Thread thread;

        @Nullable
        Thread carrier;

        @Nullable
        Thread waker;

        @Nullable
        Object subject;

        @Nullable
        Supplier<String> stack;

        private Entry(int index) {
            this.index = index;
        }

        void publish(char lineType, Thread virtual, @Nullable Thread on, long from, long to) {
            type = lineType;
            thread = virtual;
            carrier = on;
            start = from;
            end = to;
            states.set(index, PUBLISHED);
        }

        void free() {
            thread = null;
            carrier = null;
            waker = null;
            subject = null;
            stack = null;
            states.set(index, FREE);
        }
    }

    private final @Nullable Entry[] entries = new Entry[CAPACITY];
    private final AtomicIntegerArray states = new AtomicIntegerArray(CAPACITY);
    private final AtomicInteger next = new AtomicInteger();
    private final List<LongestFilter> filters = filters(MOST_PER_GROUP);
    private final List<LongestFilter> stackFilters = filters(STACKS_PER_GROUP);

    public VirtualThreadList() {
        // Loads what the hooks need, so that none of them has to.
        addStack(Thread.currentThread(), 0, VirtualStacks.ofCurrentThread());
        addStack(Thread.currentThread(), 0, VirtualStacks.ofUnmounted(new Thread("bpfjfr-unstarted")));
        drain(MOST_PER_GROUP).forEach(Entry::free);
    }

    private static List<LongestFilter> filters(int limit) {
        return Stream.generate(() -> new LongestFilter(limit))
                .limit(2L * Group.values().length)
                .toList();
    }

    void addMount(Thread thread, Thread carrier, long start, long end, boolean isInSpan) {
        Entry entry = reserveIfLong(Group.MOUNT.share(isInSpan), end - start);
        if (entry != null) {
            entry.publish(VirtualEvents.MOUNT, thread, carrier, start, end);
        }
    }

    /** For the caller to fill in and publish. Null if neither part is among the longest. */
    @Nullable
    Entry reserveWait(Group group, boolean isInSpan, long waitNanos, long carrierNanos) {
        Entry entry = reserveIfLong(group.share(isInSpan), waitNanos);
        return entry != null ? entry : reserveIfLong(Group.CARRIER.share(isInSpan), carrierNanos);
    }

    boolean wantsStack(Group group, boolean isInSpan, long nanos) {
        return stackFilters.get(group.share(isInSpan)).passes(nanos);
    }

    void addStack(Thread thread, long time, Supplier<String> stack) {
        Entry entry = reserve(-1, 0);
        if (entry != null) {
            entry.stack = stack;
            entry.publish(VirtualEvents.STACK, thread, null, time, time);
        }
    }

    private @Nullable Entry reserveIfLong(int share, long nanos) {
        return nanos >= SHORTEST_NANOS && filters.get(share).passes(nanos) ? reserve(share, nanos) : null;
    }

    private @Nullable Entry reserve(int share, long rank) {
        for (int index = next.getAndIncrement(); index >= 0 && index < CAPACITY; index = next.getAndIncrement()) {
            if (states.compareAndSet(index, FREE, RESERVED)) {
                Entry entry = entries[index];
                if (entry == null) {
                    entry = new Entry(index);
                    entries[index] = entry;
                }
                entry.share = share;
                entry.rank = rank;
                return entry;
            }
        }
        return null;
    }

    /** Begins the next period. The caller must free the entries. */
    List<Entry> drain(int mostPerGroup) {
        List<Entry> published = new ArrayList<>();
        for (int i = 0; i < CAPACITY; i++) {
            if (states.get(i) == PUBLISHED) {
                published.add(requireNonNull(entries[i]));
            }
        }
        next.set(0);
        filters.forEach(filter -> filter.startPeriod(mostPerGroup));
        stackFilters.forEach(filter -> filter.startPeriod(STACKS_PER_GROUP));
        return published;
    }
}
