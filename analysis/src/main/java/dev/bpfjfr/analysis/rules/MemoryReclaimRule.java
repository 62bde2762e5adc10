package dev.bpfjfr.analysis.rules;

import dev.bpfjfr.analysis.model.ContainerCounters.Pressure;
import dev.bpfjfr.analysis.model.StallTime;
import dev.bpfjfr.analysis.text.Phrase;
import dev.bpfjfr.analysis.text.Template;
import dev.bpfjfr.protocol.catalog.StallCause;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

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

    /** A cgroup whose page cache has filled its limit hits that all the time, so hits count only where its pressure is not known. */
    @Override
    @Nullable
    Verdict judgeCounters(Analysis analysis, Limit.Values limits) {
        List<Pressure> all = analysis.counters().pressures();
        long own = all.stream()
                .filter(each -> !each.hostWide())
                .mapToLong(Pressure::memoryNanos)
                .sum();
        long ofHost = all.stream()
                .filter(Pressure::hostWide)
                .mapToLong(Pressure::memoryNanos)
                .sum();
        long hits = all.stream().mapToLong(Pressure::limitHits).sum();
        if (own == 0 && hits == 0) {
            return null;
        }
        String cgroup = all.get(all.size() - 1).cgroup();
        List<Phrase> summary = new ArrayList<>();
        if (hits > 0) {
            summary.add(Template.MEMORY_LIMIT_HIT.of(cgroup, hits));
        }
        if (own + ofHost > 0) {
            summary.add(
                    own > 0
                            ? Template.MEMORY_PRESSURE.of(cgroup, rate(own, analysis))
                            : Template.HOST_PRESSURE.of(rate(ofHost, analysis)));
        }
        return Verdict.of(
                all.stream().allMatch(Pressure::hostWide) ? Verdict.NOTABLE : ofLimit(own, analysis, limits),
                summary,
                List.of(),
                List.of((hits > 0 ? Template.FIX_CGROUP_RECLAIM : Template.FIX_MEMORY_PRESSURE).of()));
    }
}
