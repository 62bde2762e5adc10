package dev.bpfjfr.jmc.rules;

import dev.bpfjfr.jmc.stalls.Cause;
import dev.bpfjfr.jmc.stalls.Stall;

/** A cgroup had spent its CPU quota, and held the threads until its next period. */
public final class CpuThrottlingRule extends StallRule {
    public CpuThrottlingRule() {
        super("CpuThrottling", "CPU Throttling", Cause.THROTTLE, "throttled");
    }

    @Override
    String attribute(String subject) {
        return "by the quota of cgroup " + subject;
    }

    @Override
    String solution(Stall worst) {
        return "Raise or remove the CPU limit (cpu.max; limits.cpu in Kubernetes), allow bursts with cpu.max.burst, or"
                + " spend the quota more slowly with a lower -XX:ActiveProcessorCount.";
    }
}
