package dev.bpfjfr.protocol.threads;

import static java.util.Objects.requireNonNull;

import java.util.Map;

/**
 * The layout of the array that {@link ThreadSlots} reads. The collector takes it from the BTF of its BPF programs.
 *
 * @param offsets in bytes, from the start of a slot
 * @param phases the number that stands for each
 * @param mergeGapNanos sleeps with less time on the CPU between them are one stall
 */
public record SlotLayout(
        int slotCount,
        int slotBytes,
        Map<Member, Integer> offsets,
        int nameBytes,
        Map<Phase, Integer> phases,
        long mergeGapNanos) {
    /** The members of {@code struct slot} in {@code stalls/threads.h}, where they have these names in lower case. */
    public enum Member {
        VERSION,
        TID,
        PHASE,
        IS_AGENT_THREAD,
        PHASE_START_NS,
        OFF_CPU_SINCE_NS,
        PENDING_STALL_START_NS,
        RECLAIM_START_NS,
        FIRST_NANOSLEEP_NS,
        TRACKED_SINCE_NS,
        RUN_QUEUE_NS,
        SLEEP_NS,
        IDLE_NS,
        STOLEN_NS,
        RUNTIME_NS,
        STALE_PHASE_NS,
        NAME
    }

    public SlotLayout {
        if (offsets.size() != Member.values().length || phases.size() != Phase.values().length) {
            throw new IllegalArgumentException("a slot lacks a member or a phase");
        }
    }

    public int bytes() {
        return slotCount * slotBytes;
    }

    int offset(Member member) {
        return requireNonNull(offsets.get(member));
    }
}
