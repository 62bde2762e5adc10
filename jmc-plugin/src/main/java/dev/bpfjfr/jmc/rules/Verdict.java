package dev.bpfjfr.jmc.rules;

import org.jspecify.annotations.Nullable;
import org.openjdk.jmc.flightrecorder.rules.Severity;

/**
 * What a rule found.
 *
 * @param badness its measure over its warning limit; negative if it could not judge
 * @param summary the measurements and the culprit
 * @param solution what to do
 */
public record Verdict(
        double badness,
        String summary,
        @Nullable String explanation,
        @Nullable String solution) {
    /** The share of a warning limit from which a finding is worth telling. JMC's own rules use about the same. */
    static final double NOTABLE = 0.2;

    static final double WARNING = 1;

    static Verdict notApplicable(String reason) {
        return new Verdict(-1, reason, null, null);
    }

    static Verdict fine(String summary) {
        return new Verdict(0, summary, null, null);
    }

    /** Where nothing is wrong, there is nothing to do. */
    static Verdict of(double badness, String summary, @Nullable String explanation, String solution) {
        return new Verdict(badness, summary, explanation, badness < NOTABLE ? null : solution);
    }

    public Severity severity() {
        if (badness < 0) {
            return Severity.NA;
        }
        return badness < NOTABLE ? Severity.OK : badness < WARNING ? Severity.INFO : Severity.WARNING;
    }

    /** On JMC's scale, where 25 is information, 75 a warning, and 100 the end. */
    public double score() {
        if (badness < NOTABLE) {
            return badness < 0 ? -1 : 25 * badness / NOTABLE;
        }
        return badness < WARNING ? 25 + 50 * (badness - NOTABLE) / (WARNING - NOTABLE) : 100 - 25 / badness;
    }
}
