package dev.bpfjfr.analysis.rules;

import dev.bpfjfr.analysis.explain.Part;
import dev.bpfjfr.analysis.model.Activity;
import dev.bpfjfr.analysis.model.Coverage;
import dev.bpfjfr.analysis.model.JavaStacks;
import dev.bpfjfr.analysis.model.Stall;
import dev.bpfjfr.analysis.model.StallTime;
import dev.bpfjfr.analysis.model.StallTotal;
import dev.bpfjfr.analysis.model.SummedStalls;
import dev.bpfjfr.analysis.text.English;
import dev.bpfjfr.analysis.text.Phrase;
import dev.bpfjfr.analysis.text.Phrases;
import dev.bpfjfr.analysis.text.Template;
import dev.bpfjfr.protocol.catalog.CauseId;
import dev.bpfjfr.protocol.catalog.FeatureNames;
import dev.bpfjfr.protocol.catalog.StallCause;
import dev.bpfjfr.protocol.catalog.WaitEvents;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Judges one kind of stall by its time in all and by its longest, so that neither many short ones nor one hang is missed. */
abstract class StallRule extends Rule {
    private final String type;
    private final Phrase were;
    private final Limit perSecond;
    private final Limit longest;

    /** @param were what the threads were, to follow "were" */
    StallRule(String id, String name, StallCause cause, Template were) {
        this(id, name, cause.type(), were, 500);
    }

    /** @param type the events without which it cannot judge */
    StallRule(String id, String name, String type, Template were, long longestMillis) {
        super(id, name, type.equals(WaitEvents.SUMMARY.name()) ? Topic.WAITS : Topic.STALLS);
        this.type = type;
        this.were = were.of();
        perSecond = Limit.millis(
                id + ".perSecond",
                "Stalled time per second",
                "Warn when all threads together are " + English.of(this.were)
                        + " this long in each second. Inform at a fifth of it",
                100);
        longest = Limit.millis(
                id + ".longest",
                "Longest stall",
                "Warn when one stall lasts this long. Inform at a fifth of it",
                longestMillis);
    }

    /** Who or what is to blame, if anything can be said, and what to do. */
    record Blame(List<Phrase> sentences, Phrase solution) {}

    /** @param stalls those with events of their own know more than the totals that {@code all} may be */
    abstract Blame blame(StallTotal<StallTime> all, List<StallTime> stalls, Analysis analysis);

    /** Those of the stalls, or of the totals of waits, that this rule is about. */
    List<StallTime> claimed(List<StallTime> all) {
        return all.stream()
                .filter(time -> time.cause().type().equals(type)
                        && !time.activity().cause().equals(CauseId.KERNEL_LOCK))
                .toList();
    }

    /** The stalls that it judges by. */
    List<StallTime> stalls(Analysis analysis) {
        return claimed(analysis.stallTime());
    }

    /** The totals of waits of any length that it judges by. */
    List<StallTime> totals(Analysis analysis) {
        return claimed(analysis.waitTime());
    }

    @Override
    public List<Limit> limits() {
        return List.of(perSecond, longest);
    }

    @Override
    Verdict judge(Analysis analysis, Limit.Values limits) {
        Coverage.BlindSpot blindSpot = blindSpot(analysis, type);
        if (blindSpot != null) {
            return Verdict.notApplicable(blindSpot);
        }
        List<StallTime> stalls = stalls(analysis);
        List<StallTime> totals = totals(analysis);
        if (stalls.isEmpty() && totals.isEmpty()) {
            return Verdict.fine(Template.NO_STALLS.of(were));
        }
        // The totals have every wait that has ended. Stalls also have those in progress, and the work between sleeps.
        boolean byTotals = nanos(totals) > nanos(stalls);
        StallTotal<StallTime> all = StallTotal.of(byTotals ? totals : stalls);
        Blame blame = blame(all, stalls, analysis);
        List<Phrase> summary = new ArrayList<>(List.of((byTotals ? Template.WAIT_TOTAL : Template.STALL_TOTAL)
                .of(were, rate(all.nanos(), analysis), all.count())));
        summary.addAll(blame.sentences);
        List<Phrase> explanation = new ArrayList<>();
        if (!stalls.isEmpty() && StallTotal.of(stalls).longest() instanceof Stall stall) {
            explanation.add(describe(stall, analysis));
        }
        if (all.omittedCount() > 0) {
            explanation.add(Template.SELECTION.of(all.count() - all.omittedCount(), all.count()));
        }
        double badness = Math.max(badness(stalls, analysis, limits), ofLimit(all.nanos(), analysis, limits));
        return Verdict.of(badness, summary, explanation, List.of(blame.solution));
    }

    /** A rule that asks for the totals of waits can do with stalls, but only with those of a release that has both. */
    static Coverage.@Nullable BlindSpot blindSpot(Analysis analysis, String type) {
        Coverage.BlindSpot blindSpot = analysis.coverage().blindSpot(FeatureNames.STALLS, type);
        return blindSpot != null
                        && blindSpot.reason() == Coverage.BlindSpot.Reason.TYPE_DISABLED
                        && type.equals(WaitEvents.SUMMARY.name())
                ? analysis.coverage().blindSpot(FeatureNames.STALLS, StallCause.BLOCKED.type())
                : blindSpot;
    }

    static long nanos(List<StallTime> times) {
        return times.stream().mapToLong(StallTime::nanos).sum();
    }

    final double badness(List<StallTime> stalls, Analysis analysis, Limit.Values limits) {
        return Math.max(ofLimit(nanos(stalls), analysis, limits), ofLongest(stalls, limits));
    }

    final double ofLongest(List<StallTime> stalls, Limit.Values limits) {
        return !stalls.isEmpty() && StallTotal.of(stalls).longest() instanceof Stall stall
                ? stall.fullNanos() / longest.in(limits)
                : 0;
    }

    final double ofLimit(long nanos, Analysis analysis, Limit.Values limits) {
        return 1e9 * nanos / analysis.coverage().duration() / perSecond.in(limits);
    }

    static Phrase rate(long nanos, Analysis analysis) {
        return Template.RATE.of(nanos, 1e9 * nanos / analysis.coverage().duration());
    }

    static double share(long nanos, StallTotal<?> all) {
        return (double) nanos / Math.max(1, all.nanos());
    }

    private static Phrase describe(Stall stall, Analysis analysis) {
        // A short remainder is dropped, so a stall can look unfinished at any chunk's end.
        // It is a hang only if that was the last chunk.
        boolean hangs = stall.unfinished() && analysis.coverage().end() - stall.end() < TimeUnit.SECONDS.toNanos(1);
        double awake = stall.details().awakeShare();
        String frame = JavaStacks.innermostOutsideJdk(stall.javaStack());
        Template sentence = hangs
                ? (frame == null ? Template.LONGEST_UNFINISHED : Template.LONGEST_UNFINISHED_IN)
                : (frame == null ? Template.LONGEST : Template.LONGEST_IN);
        Phrase length = awake < 0.2
                ? Template.LENGTH.of(stall.fullNanos())
                : Template.LENGTH_ASLEEP.of(stall.fullNanos(), 1 - awake);
        return sentence.of(stall.thread().name(), Phrases.of(stall.activity()), length, stall, frame);
    }

    @Override
    boolean isAbout(Part part, ExplainedRequests.Explained request) {
        return part.activity() instanceof Activity.Stalled wait
                && !claimed(List.of(new SummedStalls(
                                part.count(), part.nanos(), 0, Stall.Details.ofTotal(wait, part.nanos(), false))))
                        .isEmpty();
    }
}
