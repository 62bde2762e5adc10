package dev.bpfjfr.analysis.rules;

import dev.bpfjfr.analysis.model.StallTime;
import dev.bpfjfr.analysis.text.Phrase;
import dev.bpfjfr.analysis.text.Template;
import dev.bpfjfr.protocol.catalog.StallCause;

/** Threads had to free memory before the kernel would give them any. */
public final class MemoryReclaimRule extends SubjectRule {
    public MemoryReclaimRule() {
        super("MemoryReclaim", "Memory Reclaim", StallCause.RECLAIM, Template.RECLAIMING);
    }

    @Override
    Template shareTemplate() {
        return Template.SHARE_IN;
    }

    @Override
    Phrase solution(StallTime worst) {
        String kind = String.valueOf(worst.subject());
        if (kind.contains("cgroup")) {
            return Template.FIX_CGROUP_RECLAIM.of();
        }
        return kind.contains("compaction") ? Template.FIX_COMPACTION.of() : Template.FIX_DIRECT_RECLAIM.of();
    }
}
