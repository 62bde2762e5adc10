package dev.bpfjfr.analysis.rules;

import dev.bpfjfr.analysis.model.Coverage;
import dev.bpfjfr.analysis.model.JavaStacks;
import dev.bpfjfr.analysis.model.RecordingModel;
import dev.bpfjfr.analysis.model.Stall;
import dev.bpfjfr.analysis.model.StallTime;
import dev.bpfjfr.analysis.model.StallTotal;
import dev.bpfjfr.analysis.text.English;
import dev.bpfjfr.analysis.text.Phrase;
import dev.bpfjfr.analysis.text.Phrases;
import dev.bpfjfr.analysis.text.Template;
import dev.bpfjfr.protocol.catalog.FeatureNames;
import dev.bpfjfr.protocol.catalog.StallCause;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Judges one kind of stall by its time in all and by its longest, so that neither many short ones nor one hang is missed. */
abstract class StallRule extends Rule {
    private final StallCause cause;
    private final Phrase were;
    private final Limit perSecond;
    private final Limit longest;

    /** @param were what the threads were, to follow "were" */
    StallRule(String id, String name, StallCause cause, Template were) {
        super(id, name, Topic.STALLS);
        this.cause = cause;
        this.were = were.of();
        perSecond = Limit.millis(
                id + ".perSecond",
                "Stalled time per second",
                "Warn when all threads together are " + English.of(this.were)
                        + " this long in each second. Inform at a fifth of it",
                100);
        longest = Limit.millis(
                id + ".longest", "Longest stall", "Warn when one stall lasts this long. Inform at a fifth of it", 500);
    }

    /** Who or what is to blame, if anything can be said, and what to do. */
    record Blame(List<Phrase> sentences, Phrase solution) {}

    abstract Blame blame(StallTotal<StallTime> all);

    /** Those of the cause's stalls that this rule is about. */
    List<StallTime> select(List<StallTime> stalls) {
        return stalls;
    }

    @Override
    public List<Limit> limits() {
        return List.of(perSecond, longest);
    }

    @Override
    Verdict judge(RecordingModel model, Limit.Values limits) {
        Coverage.BlindSpot blindSpot = model.coverage().blindSpot(FeatureNames.STALLS, cause.type());
        if (blindSpot != null) {
            return Verdict.notApplicable(blindSpot);
        }
        List<StallTime> stalls = select(model.stallTime(cause));
        if (stalls.isEmpty()) {
            return Verdict.fine(Template.NO_STALLS.of(were));
        }
        StallTotal<StallTime> all = StallTotal.of(stalls);
        Blame blame = blame(all);
        List<Phrase> summary =
                new ArrayList<>(List.of(Template.STALL_TOTAL.of(were, rate(all.nanos(), model), all.count())));
        summary.addAll(blame.sentences);
        List<Phrase> explanation = new ArrayList<>();
        if (all.longest() instanceof Stall stall) {
            explanation.add(describe(stall, model));
        }
        if (all.omittedCount() > 0) {
            explanation.add(Template.SELECTION.of(all.count() - all.omittedCount(), all.count()));
        }
        return Verdict.of(badness(stalls, model, limits), summary, explanation, List.of(blame.solution));
    }

    final double badness(List<StallTime> stalls, RecordingModel model, Limit.Values limits) {
        if (stalls.isEmpty()) {
            return 0;
        }
        StallTotal<StallTime> total = StallTotal.of(stalls);
        long longestNanos = total.longest() instanceof Stall stall ? stall.fullNanos() : 0;
        return Math.max(ofLimit(total.nanos(), model, limits), longestNanos / longest.in(limits));
    }

    final double ofLimit(long nanos, RecordingModel model, Limit.Values limits) {
        return 1e9 * nanos / model.coverage().duration() / perSecond.in(limits);
    }

    static Phrase rate(long nanos, RecordingModel model) {
        return Template.RATE.of(nanos, 1e9 * nanos / model.coverage().duration());
    }

    static double share(long nanos, StallTotal<?> all) {
        return (double) nanos / Math.max(1, all.nanos());
    }

    private static Phrase describe(Stall stall, RecordingModel model) {
        // A short remainder is dropped, so a stall can look unfinished at any chunk's end.
        // It is a hang only if that was the last chunk.
        boolean hangs = stall.unfinished() && model.coverage().end() - stall.end() < TimeUnit.SECONDS.toNanos(1);
        double awake = stall.details().awakeShare();
        String frame = JavaStacks.applicationFrame(stall.javaStack());
        Template sentence = hangs
                ? (frame == null ? Template.LONGEST_UNFINISHED : Template.LONGEST_UNFINISHED_IN)
                : (frame == null ? Template.LONGEST : Template.LONGEST_IN);
        Phrase length = awake < 0.2
                ? Template.LENGTH.of(stall.fullNanos())
                : Template.LENGTH_ASLEEP.of(stall.fullNanos(), 1 - awake);
        return sentence.of(stall.thread().name(), Phrases.of(stall.activity()), length, stall.start(), frame);
    }
}
