package dev.bpfjfr.jmc.rules;

import dev.bpfjfr.jmc.stalls.Cause;
import dev.bpfjfr.jmc.stalls.Stall;

/** Threads had to free memory before the kernel would give them any. */
public final class MemoryReclaimRule extends StallRule {
    public MemoryReclaimRule() {
        super("MemoryReclaim", "Memory Reclaim", Cause.RECLAIM, "reclaiming memory");
    }

    @Override
    String attribute(String subject) {
        return "in " + subject;
    }

    @Override
    String solution(Stall worst) {
        String kind = String.valueOf(worst.subjectName());
        if (kind.contains("cgroup")) {
            return "The cgroup is at its memory limit, which counts the page cache too. Raise memory.high or memory.max,"
                    + " or shrink the heap.";
        }
        return kind.contains("compaction")
                ? "Memory is fragmented. Set transparent_hugepage/defrag to defer, or start with -XX:+AlwaysPreTouch."
                : "The host is short of free memory. Add some, move work away, or raise vm.watermark_scale_factor so that"
                        + " the kernel frees it in the background.";
    }
}
