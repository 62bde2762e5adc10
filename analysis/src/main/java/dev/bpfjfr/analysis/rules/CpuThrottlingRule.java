package dev.bpfjfr.analysis.rules;

import dev.bpfjfr.analysis.model.ContainerCounters.Throttle;
import dev.bpfjfr.analysis.model.StallTime;
import dev.bpfjfr.analysis.text.Phrase;
import dev.bpfjfr.analysis.text.Template;
import dev.bpfjfr.protocol.catalog.ContainerEvents;
import dev.bpfjfr.protocol.catalog.FeatureNames;
import dev.bpfjfr.protocol.catalog.StallCause;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A cgroup had spent its CPU quota, and held the threads until its next period. */
public final class CpuThrottlingRule extends SubjectRule {
    public CpuThrottlingRule() {
        super("CpuThrottling", "CPU Throttling", StallCause.THROTTLE, Template.HELD_BY_QUOTA);
    }

    @Override
    Template shareTemplate() {
        return Template.SHARE_BY_QUOTA;
    }

    @Override
    Phrase solution(StallTime worst) {
        return Template.FIX_QUOTA.of();
    }

    @Override
    @Nullable
    Verdict judgeCounters(Analysis analysis, Limit.Values limits) {
        List<Throttle> all = analysis.counters().throttles();
        if (all.isEmpty()) {
            return analysis.coverage().watchedCounters(FeatureNames.CGROUP_COUNTERS, ContainerEvents.THROTTLE.name())
                    ? Verdict.fine(Template.QUOTA_NOT_SPENT.of())
                    : null;
        }
        Throttle worst = Collections.max(all, Comparator.comparingLong(Throttle::throttledNanos));
        long nanos = all.stream().mapToLong(Throttle::throttledNanos).sum();
        long periods = all.stream().mapToLong(Throttle::periods).sum();
        return Verdict.of(
                ofLimit(nanos, analysis, limits),
                List.of(Template.QUOTA_SPENT.of(
                        worst.cgroup(), worst.quotaNanos(), worst.periodNanos(), periods, rate(nanos, analysis))),
                List.of(),
                List.of(Template.FIX_QUOTA.of()));
    }
}
