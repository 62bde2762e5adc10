package dev.bpfjfr.jmc.rules;

import dev.bpfjfr.jmc.Evidence;
import dev.bpfjfr.jmc.RecordedThread;
import dev.bpfjfr.jmc.Words;
import dev.bpfjfr.jmc.stalls.Cause;
import dev.bpfjfr.jmc.stalls.Stall;
import dev.bpfjfr.jmc.stalls.Tally;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmc.common.util.IPreferenceValueProvider;

/** Threads were ready to run, and had to wait for a CPU. */
public final class CpuStarvationRule extends StallRule {
    private static final Object OWN_THREADS = new Object();
    private static final long PERIOD_NANOS = 1_000_000_000;
    private static final Limit QUEUED_PER_RUN = Limit.percent(
            "CpuStarvation.shortWaits",
            "Short waits, of CPU time",
            "Warn when waits under the threshold come to this share of the threads' CPU time, and exceed the limit per"
                    + " second too. Inform at a fifth of it",
            250);

    public CpuStarvationRule() {
        super("CpuStarvation", "CPU Starvation", Cause.RUN_QUEUE, "queued for a CPU");
    }

    @Override
    List<Limit> limits() {
        return Stream.concat(super.limits().stream(), Stream.of(QUEUED_PER_RUN)).toList();
    }

    /** The scheduler takes turns faster than the threshold, so a starved JVM may have no stall to show for it. */
    @Override
    Verdict judge(Evidence evidence, IPreferenceValueProvider preferences) {
        Verdict ofStalls = super.judge(evidence, preferences);
        AtomicLong onCpu = new AtomicLong();
        AtomicLong queued = new AtomicLong();
        // A thread's first period can reach back to long before the recording.
        long earliest = evidence.coverage().start() - PERIOD_NANOS;
        evidence.rows("kernel.ThreadSummary").forEach(period -> {
            RecordedThread thread = period.thread();
            if (thread != null && !thread.belongsToAgent() && period.startTime() >= earliest) {
                onCpu.addAndGet(period.numberOr("onCpuTime", 0));
                queued.addAndGet(period.numberOr("runQueueTime", 0));
            }
        });
        long shortWaits = queued.get() - total(evidence, Cause.RUN_QUEUE) - total(evidence, Cause.THROTTLE);
        double badness = Math.min(
                ofLimit(shortWaits, evidence, preferences),
                shortWaits / (double) Math.max(1, onCpu.get()) / QUEUED_PER_RUN.in(preferences));
        if (badness < Verdict.NOTABLE) {
            return ofStalls;
        }
        String finding = "Waits for a CPU that have no event of their own came to " + amount(shortWaits, evidence)
                + ", against " + Words.duration(onCpu.get()) + " of running.";
        if (ofStalls.badness() >= Verdict.NOTABLE) {
            return new Verdict(
                    Math.max(badness, ofStalls.badness()),
                    ofStalls.summary(),
                    ofStalls.explanation() + " " + finding,
                    ofStalls.solution());
        }
        return Verdict.of(
                badness,
                finding,
                ofStalls.badness() > 0 ? ofStalls.summary() : null,
                "Give the JVM more CPUs, or run less beside it. Record with stalls=1ms to see who takes them.");
    }

    private static long total(Evidence evidence, Cause cause) {
        return evidence.stalls().of(cause).stream().mapToLong(Stall::nanos).sum();
    }

    @Override
    @Nullable
    Object culpritOf(Stall stall) {
        return stall.isBehindOwnThread() ? OWN_THREADS : stall.subjectName();
    }

    /** A stall names only what held the CPU longest, so the culprit is charged with its own turns alone. */
    @Override
    String blame(Tally culprit, Tally all) {
        Stall worst = culprit.longest();
        String name = worst.subjectName();
        if (name == null) {
            return "";
        }
        boolean own = worst.isBehindOwnThread();
        long pid = worst.event().numberOr("culpritHostPid", 0);
        long held = 0;
        boolean several = false;
        for (Stall stall : culprit.stalls()) {
            held += stall.event().numberOr("culpritTime", 0);
            several = several || stall.event().numberOr("culpritHostPid", 0) != pid;
        }
        String who = own
                ? "The JVM's own threads, such as " + Words.name(name) + ","
                : several ? "Processes such as " + worst.subject() : worst.subject();
        return who + " had the CPU for at least " + share(Math.min(held, all.nanos()), all) + " of that.";
    }

    @Override
    String solution(Stall worst) {
        if (worst.isBehindAgent()) {
            return "That thread is this agent's. Give it less to do, with a higher stalls= or fewer probes.";
        }
        return worst.isBehindOwnThread()
                ? "Run fewer busy threads (pools, -XX:ParallelGCThreads, -XX:CICompilerCount), or give the JVM more CPUs."
                : "Move " + (worst.subjectName() == null ? "other work" : Words.name(worst.subjectName()))
                        + " to other CPUs or another host, or raise the JVM's priority (cpu.weight, nice).";
    }
}
