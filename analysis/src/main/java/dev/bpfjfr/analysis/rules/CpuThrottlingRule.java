package dev.bpfjfr.analysis.rules;

import dev.bpfjfr.analysis.model.StallTime;
import dev.bpfjfr.analysis.text.Phrase;
import dev.bpfjfr.analysis.text.Template;
import dev.bpfjfr.protocol.catalog.StallCause;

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
}
