package dev.bpfjfr.jmc.rules;

import dev.bpfjfr.jmc.Evidence;
import dev.bpfjfr.jmc.Words;
import dev.bpfjfr.jmc.stalls.Cause;
import dev.bpfjfr.jmc.stalls.Stall;
import dev.bpfjfr.jmc.stalls.Tally;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmc.common.util.IPreferenceValueProvider;

/** Judges one kind of stall by its time in all and by its longest, so that neither a drizzle nor one hang is missed. */
abstract class StallRule extends KernelRule {
    private final Cause cause;
    private final String were;
    private final Limit perSecond;
    private final Limit longest;

    /** @param were what the threads were, such as "throttled" */
    StallRule(String id, String name, Cause cause, String were) {
        super(id, name, STALLS);
        this.cause = cause;
        this.were = were;
        perSecond = Limit.millis(
                id + ".perSecond",
                "Stalled time per second",
                "Warn when all threads together are " + were + " this long in each second. Inform at a fifth of it",
                100);
        longest = Limit.millis(
                id + ".longest", "Longest stall", "Warn when one stall lasts this long. Inform at a fifth of it", 500);
    }

    /** @param worst the longest stall of the culprit that cost the most */
    abstract String solution(Stall worst);

    /** Those of the cause's stalls that this rule is about. */
    List<Stall> select(List<Stall> stalls) {
        return stalls;
    }

    /** Equal for the stalls that one culprit is to blame for. */
    @Nullable
    Object culpritOf(Stall stall) {
        return stall.subjectName();
    }

    @Override
    List<Limit> limits() {
        return List.of(perSecond, longest);
    }

    @Override
    Verdict judge(Evidence evidence, IPreferenceValueProvider preferences) {
        String blindSpot = evidence.coverage().blindSpot("stalls", cause.type());
        if (blindSpot != null) {
            return Verdict.notApplicable(blindSpot);
        }
        List<Stall> stalls = select(evidence.stalls().of(cause));
        if (stalls.isEmpty()) {
            return Verdict.fine("No thread was " + were + " for longer than the threshold.");
        }
        Tally all = Tally.of(stalls);
        List<Tally> culprits = Tally.by(stalls, this::culpritOf);
        Tally culprit = culprits.stream()
                .filter(tally -> tally.longest().subjectName() != null)
                .findFirst()
                .orElse(culprits.get(0));
        double badness = Math.max(
                ofLimit(all.nanos(), evidence, preferences), all.longest().fullNanos() / longest.in(preferences));
        String summary = "Threads were " + were + " for " + amount(all.nanos(), evidence) + " in "
                + Words.count(all.count(), "stall") + ". " + blame(culprit, all);
        return Verdict.of(badness, summary.strip(), describe(all.longest(), evidence), solution(culprit.longest()));
    }

    final double ofLimit(long nanos, Evidence evidence, IPreferenceValueProvider preferences) {
        return 1e9 * nanos / evidence.coverage().duration() / perSecond.in(preferences);
    }

    static String amount(long nanos, Evidence evidence) {
        return Words.duration(nanos) + " ("
                + Words.duration(1e9 * nanos / evidence.coverage().duration()) + " each second)";
    }

    /** A sentence on the culprit that cost the most, or nothing. */
    String blame(Tally culprit, Tally all) {
        String subject = culprit.longest().subject();
        return subject == null ? "" : share(culprit.nanos(), all) + " of that was " + attribute(subject) + ".";
    }

    /** To follow "of that was". */
    String attribute(String subject) {
        return "on " + subject;
    }

    static String share(long nanos, Tally all) {
        return Words.percent((double) nanos / Math.max(1, all.nanos()));
    }

    private static String describe(Stall stall, Evidence evidence) {
        // Any chunk's end cuts a stall short, and a brief remainder is not recorded.
        boolean hangs = stall.unfinished() && evidence.coverage().end() - stall.end() < TimeUnit.SECONDS.toNanos(1);
        return "The longest: " + Words.name(stall.thread().name()) + " was " + stall.description() + " for "
                + Words.duration(stall.fullNanos())
                + (stall.awakeShare() < 0.2 ? "" : " (" + Words.percent(1 - stall.awakeShare()) + " asleep)")
                + (hangs ? ", and still was at the end" : " at " + Words.time(stall.start()))
                + (stall.frame() == null ? "" : ", in " + stall.frame()) + ".";
    }
}
