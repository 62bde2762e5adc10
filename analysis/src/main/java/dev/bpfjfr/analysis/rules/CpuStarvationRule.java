package dev.bpfjfr.analysis.rules;

import dev.bpfjfr.analysis.model.StallTime;
import dev.bpfjfr.analysis.model.StallTotal;
import dev.bpfjfr.analysis.text.Phrase;
import dev.bpfjfr.analysis.text.Template;
import dev.bpfjfr.protocol.catalog.StallCause;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Threads were ready to run, and had to wait for a CPU. */
public final class CpuStarvationRule extends StallRule {

    private static final Limit QUEUED_PER_RUN = Limit.percent(
            "CpuStarvation.shortWaits",
            "Short waits, of CPU time",
            "Warn when waits under the threshold come to this share of the threads' CPU time, and exceed the limit per"
                    + " second too. Inform at a fifth of it",
            250);

    private static final Limit BEHIND_PROCESS_PER_RUN = Limit.percent(
            "CpuStarvation.behindProcess",
            "Waits behind one process, of CPU time",
            "Warn when waits of any length behind the processes of one name come to this share of the threads' CPU time,"
                    + " and exceed the limit per second too. Inform at a fifth of it",
            150);

    public CpuStarvationRule() {
        super("CpuStarvation", "CPU Starvation", StallCause.RUN_QUEUE, Template.QUEUED);
    }

    @Override
    public List<Limit> limits() {
        return Stream.concat(super.limits().stream(), Stream.of(QUEUED_PER_RUN, BEHIND_PROCESS_PER_RUN))
                .toList();
    }

    @Override
    boolean needsBpf() {
        return false;
    }

    @Override
    Verdict judge(Analysis analysis, Limit.Values limits) {
        Verdict verdict = judgeAllWaits(analysis, limits);
        Template excuse = verdict.badness() < Verdict.NOTABLE ? null : whyHarmless(analysis, limits);
        return excuse == null ? verdict : new Verdict(0, List.of(excuse.of()), List.of(), List.of());
    }

    /** Threads wait for CPUs in every JVM that starts, and on a busy host in every one that has nothing to do. */
    private @Nullable Template whyHarmless(Analysis analysis, Limit.Values limits) {
        CpuDemand demand = analysis.cpuDemand();
        List<StallTime> waits = demand.waits();
        double badness = badness(waits, analysis, limits);
        if (demand.endsDuringLaunch()) {
            return Template.STARTING_UP;
        } else if (demand.usesHardlyAnyCpu() && badness < Verdict.WARNING) {
            return Template.NEARLY_IDLE;
        }
        List<StallTime> totals = claimed(analysis.waitTime());
        StallTotal<StallTime> neighbour = CpuCulprits.mainProcess(totals);
        boolean heldUpByOthers = (badness >= Verdict.NOTABLE && CpuCulprits.blamesProcess(waits))
                || (neighbour != null && 2 * neighbour.nanos() > nanos(totals));
        return demand.isWarmingUp() && !heldUpByOthers ? Template.STARTING_UP : null;
    }

    /** A time slice is shorter than the threshold, so a starved JVM may have no stall at all. The summaries still show it. */
    private Verdict judgeAllWaits(Analysis analysis, Limit.Values limits) {
        Verdict ofStalls = super.judge(analysis, limits);
        CpuDemand demand = analysis.cpuDemand();
        long onCpu = demand.all.onCpu;
        long queued = demand.all.queued;
        long throttled = Math.max(total(analysis, StallCause.THROTTLE), demand.throttledAtMost);
        if (analysis.coverage().isOnlySampled() && demand.all.periods > 0) {
            return judgeSummaries(Math.max(0, queued - throttled), onCpu, ofStalls, analysis, limits);
        }
        long shortWaits = queued - total(analysis, StallCause.RUN_QUEUE) - throttled;
        double badness = ofShortWaits(shortWaits, onCpu, QUEUED_PER_RUN, analysis, limits);
        List<Phrase> finding = new ArrayList<>(List.of(Template.SHORT_WAITS.of(rate(shortWaits, analysis), onCpu)));
        Phrase solution = Template.FIX_CROWDED_CPUS.of();
        List<StallTime> totals = claimed(analysis.waitTime());
        StallTotal<StallTime> neighbour = CpuCulprits.mainProcess(totals);
        if (neighbour != null) {
            String name = neighbour.longest().subject();
            badness =
                    Math.max(badness, ofShortWaits(neighbour.nanos(), onCpu, BEHIND_PROCESS_PER_RUN, analysis, limits));
            finding.add(Template.ALL_WAITS_BEHIND.of((double) neighbour.nanos() / nanos(totals), name));
            solution = CpuCulprits.move(name);
        } else if (totals.isEmpty()) {
            solution = Template.FIX_SHORT_WAITS.of();
        }
        if (badness < Verdict.NOTABLE) {
            return ofStalls;
        } else if (ofStalls.badness() >= Verdict.NOTABLE) {
            return new Verdict(
                    Math.max(badness, ofStalls.badness()),
                    ofStalls.summary(),
                    Stream.concat(ofStalls.explanation().stream(), finding.stream())
                            .toList(),
                    ofStalls.solution());
        }
        return Verdict.of(badness, finding, ofStalls.badness() > 0 ? ofStalls.summary() : List.of(), List.of(solution));
    }

    /** Without BPF the summaries have all the queueing, and the stalls only what samples have found of it. */
    private Verdict judgeSummaries(long queued, long onCpu, Verdict ofStalls, Analysis analysis, Limit.Values limits) {
        Verdict verdict = Verdict.of(
                ofShortWaits(queued, onCpu, QUEUED_PER_RUN, analysis, limits),
                List.of(Template.ALL_QUEUEING.of(rate(queued, analysis), onCpu), Template.CULPRIT_UNKNOWN.of()),
                List.of(),
                List.of(Template.FIX_CROWDED_CPUS.of()));
        return verdict.orWorse(ofStalls.fromSamples());
    }

    private double ofShortWaits(long queued, long onCpu, Limit perRun, Analysis analysis, Limit.Values limits) {
        return Math.min(ofLimit(queued, analysis, limits), queued / (double) Math.max(1, onCpu) / perRun.in(limits));
    }

    private static long total(Analysis analysis, StallCause cause) {
        return analysis.stallTime(cause).stream().mapToLong(StallTime::nanos).sum();
    }

    @Override
    List<StallTime> totals(Analysis analysis) {
        // Every wake-up queues for a moment, so the short waits have limits of their own.
        return List.of();
    }

    @Override
    Blame blame(StallTotal<StallTime> all, List<StallTime> stalls, Analysis analysis) {
        return analysis.coverage().isOnlySampled()
                ? new Blame(List.of(Template.CULPRIT_UNKNOWN.of()), Template.FIX_CROWDED_CPUS.of())
                : CpuCulprits.blame(all, analysis.cpuDemand());
    }
}
