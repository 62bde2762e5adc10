package dev.bpfjfr.agent.seam;

import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;

/**
 * Reads {@code struct slot} of {@code stalls/threads.h}: what each of the JVM's threads is doing now, and its totals.
 * Times are on the kernel's clock. Any thread may read, and a reading costs no system call.
 */
public final class ThreadSlots {
    public static final int SLOT_BYTES = 104;
    public static final int BYTES = 32_768 * SLOT_BYTES;

    /** Sleeps with less time on the CPU between them are one stall. */
    public static final long MERGE_GAP = TimeUnit.MILLISECONDS.toNanos(1);

    public static final int UNKNOWN = 0;
    public static final int RUNNING = 1;
    public static final int QUEUED = 2;
    public static final int ASLEEP = 3;
    public static final int IDLE = 4;

    private final ByteBuffer bytes;

    public ThreadSlots(ByteBuffer bytes) {
        this.bytes = bytes;
    }

    /** Threads have the slots from 1 to this. */
    public int last() {
        return Math.min(tid(0), BYTES / SLOT_BYTES - 1);
    }

    /** The slot of a thread, or 0. */
    public int find(int tid) {
        int slot = last();
        while (slot > 0 && tid(slot) != tid) {
            slot--;
        }
        return slot;
    }

    /** Readings between two calls that give the same even number belong together. */
    public int version(int slot) {
        VarHandle.acquireFence();
        int version = bytes.getInt(slot * SLOT_BYTES);
        VarHandle.acquireFence();
        return version;
    }

    /** In the JVM's namespace; 0 if the slot is free. */
    public int tid(int slot) {
        return bytes.getInt(slot * SLOT_BYTES + 4);
    }

    public int phase(int slot) {
        return bytes.getInt(slot * SLOT_BYTES + 8);
    }

    public boolean isOfAgent(int slot) {
        return bytes.getInt(slot * SLOT_BYTES + 12) != 0;
    }

    /** When the present phase began. */
    public long since(int slot) {
        return word(slot, 16);
    }

    public long leftCpu(int slot) {
        return word(slot, 24);
    }

    /** The start of a series of sleeps that may be a stall, or 0. */
    public long runSince(int slot) {
        return word(slot, 32);
    }

    /** 0 unless the thread is reclaiming memory. */
    public long reclaimSince(int slot) {
        return word(slot, 40);
    }

    /** When an agent thread's first nanosleep since its last sleep in ppoll began, or 0. */
    public long napsSince(int slot) {
        return word(slot, 48);
    }

    /** From when the totals count. */
    public long born(int slot) {
        return word(slot, 56);
    }

    /** The totals leave out the present phase. */
    public long queued(int slot) {
        return word(slot, 64);
    }

    /** Includes {@link #idle}. */
    public long asleep(int slot) {
        return word(slot, 72);
    }

    public long idle(int slot) {
        return word(slot, 80);
    }

    /** Where the thread's name is, as 16 bytes of C text. */
    public static int nameOffset(int slot) {
        return slot * SLOT_BYTES + 88;
    }

    private long word(int slot, int offset) {
        return bytes.getLong(slot * SLOT_BYTES + offset);
    }
}
