package dev.bpfjfr.protocol.threads;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bpfjfr.protocol.threads.SlotLayout.Member;
import dev.bpfjfr.protocol.waits.WaitTable;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Thread states from the array in which the BPF programs keep them, one slot for each thread. A reading makes no system
 * call. Instants are nanoseconds on the host's CLOCK_MONOTONIC.
 */
public final class ThreadSlots implements ThreadStates {
    private static final int READ_TRIES = 100;

    private final ByteBuffer bytes;
    private final SlotLayout layout;
    private final LongSupplier clock;
    private final @Nullable WaitTable waits;
    private final int slotBytes;
    private final Phase[] phasesByNumber = new Phase[Phase.values().length];
    private final int versionAt;
    private final int tidAt;
    private final int phaseAt;
    private final int isAgentThreadAt;
    private final int phaseStartAt;
    private final int offCpuSinceAt;
    private final int pendingStallStartAt;
    private final int reclaimStartAt;
    private final int firstNanosleepAt;
    private final int trackedSinceAt;
    private final int runQueueAt;
    private final int sleepAt;
    private final int idleAt;
    private final int stolenAt;
    private final int runtimeAt;
    private final int stalePhaseAt;
    private final int nameAt;

    public ThreadSlots(ByteBuffer bytes, SlotLayout layout, LongSupplier clock) {
        this(bytes, layout, clock, null);
    }

    public ThreadSlots(ByteBuffer bytes, SlotLayout layout, LongSupplier clock, @Nullable WaitTable waits) {
        this.waits = waits;
        this.bytes = bytes;
        this.layout = layout;
        this.clock = clock;
        slotBytes = layout.slotBytes();
        layout.phases().forEach((phase, number) -> phasesByNumber[number] = phase);
        versionAt = layout.offset(Member.VERSION);
        tidAt = layout.offset(Member.TID);
        phaseAt = layout.offset(Member.PHASE);
        isAgentThreadAt = layout.offset(Member.IS_AGENT_THREAD);
        phaseStartAt = layout.offset(Member.PHASE_START_NS);
        offCpuSinceAt = layout.offset(Member.OFF_CPU_SINCE_NS);
        pendingStallStartAt = layout.offset(Member.PENDING_STALL_START_NS);
        reclaimStartAt = layout.offset(Member.RECLAIM_START_NS);
        firstNanosleepAt = layout.offset(Member.FIRST_NANOSLEEP_NS);
        trackedSinceAt = layout.offset(Member.TRACKED_SINCE_NS);
        runQueueAt = layout.offset(Member.RUN_QUEUE_NS);
        sleepAt = layout.offset(Member.SLEEP_NS);
        idleAt = layout.offset(Member.IDLE_NS);
        stolenAt = layout.offset(Member.STOLEN_NS);
        runtimeAt = layout.offset(Member.RUNTIME_NS);
        stalePhaseAt = layout.offset(Member.STALE_PHASE_NS);
        nameAt = layout.offset(Member.NAME);
    }

    /** Reads copies of slots, one at a time. */
    public static final class Copies {
        private final ThreadSlots one;

        public Copies(SlotLayout layout) {
            one = new ThreadSlots(ByteBuffer.allocate(layout.slotBytes()).order(LITTLE_ENDIAN), layout, () -> 0);
        }

        /** Its totals end at the thread's last change of phase. It is valid until the next call. */
        public Reader read(ByteBuffer data, int offset) {
            one.bytes.put(0, data, offset, one.slotBytes);
            return one.new Slot(0);
        }
    }

    @Override
    public @Nullable Reader find(int tid) {
        int slot = slotOf(tid);
        return slot == 0 ? null : new Slot(slot);
    }

    @Override
    public void forEach(Consumer<Reader> action) {
        for (int slot = 1; slot <= last(); slot++) {
            if (tid(slot) != 0) {
                action.accept(new Slot(slot));
            }
        }
    }

    /** Threads have the slots from 1 to this. Slot 0 holds that number in place of a thread id. */
    public int last() {
        return Math.min(tid(0), layout.slotCount() - 1);
    }

    /** 0 if the thread has none. */
    public int slotOf(int tid) {
        int slot = last();
        while (slot > 0 && tid(slot) != tid) {
            slot--;
        }
        return slot;
    }

    public Reader reader(int slot) {
        return new Slot(slot);
    }

    /** In the JVM's PID namespace; 0 if the slot is free. */
    public int tid(int slot) {
        return bytes.getInt(slot * slotBytes + tidAt);
    }

    public Phase phase(int slot) {
        return phasesByNumber[bytes.getInt(slot * slotBytes + phaseAt)];
    }

    public boolean isAgentThread(int slot) {
        return bytes.getInt(slot * slotBytes + isAgentThreadAt) != 0;
    }

    public long phaseStart(int slot) {
        return word(slot, phaseStartAt);
    }

    /** When the thread last left a CPU. */
    public long offCpuSince(int slot) {
        return word(slot, offCpuSinceAt);
    }

    /** The start of a series of sleeps or reclaims that may grow into a stall, or 0. */
    public long pendingStallStart(int slot) {
        return word(slot, pendingStallStartAt);
    }

    /** 0 unless the thread is reclaiming memory. */
    public long reclaimStart(int slot) {
        return word(slot, reclaimStartAt);
    }

    /** For one of the agent's threads: when it first slept in nanosleep since it last slept in ppoll, or 0. */
    public long firstNanosleep(int slot) {
        return word(slot, firstNanosleepAt);
    }

    /** See {@link ThreadTotals#trackedSince}. */
    public long trackedSince(int slot) {
        return word(slot, trackedSinceAt);
    }

    /** See {@link SlotLayout#mergeGapNanos}. */
    public long mergeGapNanos() {
        return layout.mergeGapNanos();
    }

    private long word(int slot, int offset) {
        return bytes.getLong(slot * slotBytes + offset);
    }

    /** A sequence lock: the kernel keeps it odd while it changes the slot. */
    private int version(int slot) {
        VarHandle.acquireFence();
        int version = bytes.getInt(slot * slotBytes + versionAt);
        VarHandle.acquireFence();
        return version;
    }

    private final class Slot implements Reader {
        private final int index;
        private final int tid;

        Slot(int index) {
            this.index = index;
            tid = ThreadSlots.this.tid(index);
        }

        @Override
        public boolean read(ThreadTotals totals) {
            for (int tries = 0; tries < READ_TRIES; tries++) {
                int version = version(index);
                if (tid == 0 || ThreadSlots.this.tid(index) != tid) {
                    return false;
                }
                Phase phase = phase(index);
                long phaseStart = phaseStart(index);
                // The slot's totals leave out the phase that is under way.
                long current = Math.max(0, clock.getAsLong() - phaseStart);

                totals.phase = phase;
                totals.trackedSince = trackedSince(index);
                totals.time = phaseStart + current;
                totals.runQueueNanos = word(index, runQueueAt) + (phase == Phase.QUEUED ? current : 0);
                totals.sleepNanos = word(index, sleepAt) + (phase == Phase.ASLEEP || phase == Phase.IDLE ? current : 0);
                totals.idleNanos = word(index, idleAt) + (phase == Phase.IDLE ? current : 0);
                totals.stolenNanos = word(index, stolenAt);
                totals.phaseStart = phaseStart;
                totals.phaseIsStale = word(index, stalePhaseAt) == phaseStart;
                totals.cpuClockAtLastSwitch = word(index, runtimeAt);
                if (version % 2 == 0 && version == version(index)) {
                    return true;
                }
            }
            totals.phase = Phase.UNKNOWN;
            return true;
        }

        @Override
        public WaitTable.@Nullable Row readWaits(WaitTable.@Nullable Row reusable) {
            if (waits == null || !waits.hasRow(index)) {
                return null;
            }
            WaitTable.Row row = reusable != null && reusable.belongsTo(waits) ? reusable : waits.new Row();
            return row.isCurrent(index) || row.read(index) ? row : null;
        }

        @Override
        public int tid() {
            return tid;
        }

        @Override
        public String name() {
            int start = index * slotBytes + nameAt;
            int length = 0;
            while (length < layout.nameBytes() && bytes.get(start + length) != 0) {
                length++;
            }
            byte[] name = new byte[length];
            bytes.get(start, name);
            return new String(name, UTF_8);
        }
    }
}
