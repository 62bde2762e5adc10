package dev.bpfjfr.analysis.rules;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.model.Activity;
import dev.bpfjfr.analysis.model.RecordingModel;
import dev.bpfjfr.analysis.model.Stall;
import dev.bpfjfr.analysis.model.StallTotal;
import dev.bpfjfr.analysis.model.ThreadIntervals;
import dev.bpfjfr.analysis.text.Phrase;
import dev.bpfjfr.analysis.text.Phrases;
import dev.bpfjfr.analysis.text.Template;
import dev.bpfjfr.protocol.catalog.StallCause;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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
        super("CpuStarvation", "CPU Starvation", StallCause.RUN_QUEUE, Template.QUEUED);
    }

    @Override
    public List<Limit> limits() {
        return Stream.concat(super.limits().stream(), Stream.of(QUEUED_PER_RUN)).toList();
    }

    /** A time slice is shorter than the threshold, so a starved JVM may have no stall at all. The summaries still show it. */
    @Override
    Verdict judge(RecordingModel model, Limit.Values limits) {
        Verdict ofStalls = super.judge(model, limits);
        // A thread's first period can reach back to long before the recording.
        long earliest = model.coverage().start() - PERIOD_NANOS;
        List<ThreadIntervals.Period> periods = model.threads()
                .applicationPeriods()
                .filter(period -> period.start() >= earliest)
                .toList();
        long onCpu =
                periods.stream().mapToLong(ThreadIntervals.Period::onCpuNanos).sum();
        long queued = periods.stream()
                .mapToLong(ThreadIntervals.Period::runQueueNanos)
                .sum();
        long shortWaits = queued - total(model, StallCause.RUN_QUEUE) - total(model, StallCause.THROTTLE);
        double badness = Math.min(
                ofLimit(shortWaits, model, limits),
                shortWaits / (double) Math.max(1, onCpu) / QUEUED_PER_RUN.in(limits));
        if (badness < Verdict.NOTABLE) {
            return ofStalls;
        }
        Phrase finding = Template.SHORT_WAITS.of(rate(shortWaits, model), onCpu);
        if (ofStalls.badness() >= Verdict.NOTABLE) {
            return new Verdict(
                    Math.max(badness, ofStalls.badness()),
                    ofStalls.summary(),
                    Stream.concat(ofStalls.explanation().stream(), Stream.of(finding))
                            .toList(),
                    ofStalls.solution());
        }
        return Verdict.of(
                badness,
                List.of(finding),
                ofStalls.badness() > 0 ? ofStalls.summary() : List.of(),
                List.of(Template.FIX_SHORT_WAITS.of()));
    }

    private static long total(RecordingModel model, StallCause cause) {
        return model.stalls(cause).stream().mapToLong(Stall::nanos).sum();
    }

    @Override
    @Nullable
    Object culpritOf(Stall stall) {
        return stall.activity().isBehindOwnThread() ? OWN_THREADS : stall.subject();
    }

    /** A stall names only what held the CPU longest, so the culprit is charged with its own turns alone. */
    @Override
    Phrase blame(StallTotal culprit, StallTotal all) {
        Stall worst = culprit.longest();
        Activity.Culprit named = requireNonNull(worst.activity().culprit());
        long held = culprit.stalls().stream()
                .mapToLong(stall -> stall.details().culpritNanos())
                .sum();
        double share = share(Math.min(held, all.nanos()), all);
        if (named.ownThread()) {
            return Template.CPU_HELD_BY_OWN.of(worst.subject(), share);
        }
        boolean several = culprit.stalls().stream()
                .anyMatch(stall -> !Objects.equals(
                        requireNonNull(stall.activity().culprit()).hostPid(), named.hostPid()));
        return (several ? Template.CPU_HELD_BY_SEVERAL : Template.CPU_HELD_BY)
                .of(Phrases.culprit(worst.subject(), named), share);
    }

    @Override
    Phrase solution(Stall worst) {
        if (worst.activity().isBehindOwnThread()) {
            return (RecordedThread.isAgentThread(worst.subject())
                            ? Template.FIX_AGENT_THREAD
                            : Template.FIX_OWN_THREADS)
                    .of();
        }
        return Template.FIX_OTHER_PROCESS.of(worst.subject() == null ? Template.OTHER_WORK.of() : worst.subject());
    }
}
