package dev.bpfjfr.jfr.hotspot;

import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Tells a thread's own JFR id from one that it has borrowed. To write {@code jdk.ThreadCPULoad} or
 * {@code jdk.OldObjectSample} in another thread's name, JDK 17 overwrites the writing thread's id with the other's,
 * and restores it before it leaves the VM. One thread at a time may use this class.
 */
final class BorrowedIds {
    /** HotSpot's threads, each known by its address. */
    interface Threads {
        long id(long thread);

        /** Whether the thread is running the VM's own code, as opposed to Java or JNI code, or being blocked. */
        boolean isInVm(long thread);

        /** Null if they cannot be listed at the moment. */
        long @Nullable [] all();
    }

    private static final int SLOTS = 1 << 14;

    /** Each read is a system call. Past this many, a doubtful id names no thread. */
    private static final int MAX_READS_PER_SECOND = 25_000;

    private record Confirmed(int tid, long thread, long id) {}

    private final Threads threads;
    private final LongSupplier nanoTime;
    private final @Nullable Confirmed[] confirmed = new Confirmed[SLOTS];
    private long secondStart;
    private int reads;

    BorrowedIds(Threads threads, LongSupplier nanoTime) {
        this.threads = threads;
        this.nanoTime = nanoTime;
        secondStart = nanoTime.getAsLong();
    }

    /** The thread's own id, or 0 if that cannot be told now. */
    long ownId(int tid, long thread) {
        long id = threads.id(thread);
        Confirmed last = confirmed[tid & (SLOTS - 1)];
        long earlierId = last != null && last.tid == tid && last.thread == thread ? last.id : 0;
        if (id == earlierId) {
            return id;
        }
        if (threads.isInVm(thread)) {
            long[] all = listWithinBudget();
            if (all == null) {
                return 0;
            }
            for (long other : all) {
                if (other != thread && threads.id(other) == id) {
                    return earlierId;
                }
            }
        }
        // The thread may have restored its id and left the VM since the first read. This also covers the VM Thread,
        // which has no state: it borrows only in a safepoint, and no safepoint lasts from one read to the next.
        if (threads.id(thread) != id) {
            return 0;
        }
        confirmed[tid & (SLOTS - 1)] = new Confirmed(tid, thread, id);
        return id;
    }

    private long @Nullable [] listWithinBudget() {
        long now = nanoTime.getAsLong();
        if (now - secondStart >= TimeUnit.SECONDS.toNanos(1)) {
            secondStart = now;
            reads = 0;
        }
        long[] all = reads < MAX_READS_PER_SECOND ? threads.all() : null;
        reads += all == null ? 0 : all.length;
        return all;
    }
}
