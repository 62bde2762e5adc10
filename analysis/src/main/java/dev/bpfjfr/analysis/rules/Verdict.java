package dev.bpfjfr.analysis.rules;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.analysis.model.Coverage;
import dev.bpfjfr.analysis.model.Stall;
import dev.bpfjfr.analysis.text.English;
import dev.bpfjfr.analysis.text.Phrase;
import dev.bpfjfr.analysis.text.Phrases;
import dev.bpfjfr.analysis.text.Template;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a rule found.
 *
 * @param badness its measure over its warning limit; negative if it could not judge
 * @param summary the measurements and the culprit
 * @param solution what to do
 */
public record Verdict(double badness, List<Phrase> summary, List<Phrase> explanation, List<Phrase> solution) {
    /** The share of a warning limit from which a finding is worth telling. JMC's own rules use about the same. */
    static final double NOTABLE = 0.2;

    public static final double WARNING = 1;

    static Verdict notApplicable(Phrase reason) {
        return new Verdict(-1, List.of(reason), List.of(), List.of());
    }

    static Verdict notApplicable(Coverage.BlindSpot blindSpot) {
        return notApplicable(Phrases.of(blindSpot));
    }

    static Verdict fine(Phrase summary) {
        return new Verdict(0, List.of(summary), List.of(), List.of());
    }

    /** The solution is dropped if nothing is wrong. */
    static Verdict of(double badness, List<Phrase> summary, List<Phrase> explanation, List<Phrase> solution) {
        return new Verdict(badness, summary, explanation, badness < NOTABLE ? List.of() : solution);
    }

    /** Samples can show a problem, but cannot rule one out. */
    Verdict fromSamples() {
        if (severity() == Severity.OK) {
            return notApplicable(Template.NEEDS_BPF.of());
        }
        return badness < 0 ? this : explainedBy(List.of(Template.FROM_SAMPLES.of()));
    }

    /** The worse of the two, with the finding of the other. */
    Verdict orWorse(Verdict other) {
        Verdict worse = other.badness > badness ? other : this;
        Verdict milder = other.badness > badness ? this : other;
        return milder.badness < NOTABLE
                ? worse
                : worse.explainedBy(milder.summary).explainedBy(milder.explanation);
    }

    Verdict explainedBy(List<Phrase> more) {
        return new Verdict(
                badness,
                summary,
                Stream.concat(explanation.stream(), more.stream().filter(phrase -> !summary.contains(phrase)))
                        .toList(),
                solution);
    }

    public String summaryText() {
        return requireNonNull(English.paragraph(summary));
    }

    public @Nullable String explanationText() {
        return English.paragraph(explanation);
    }

    public @Nullable String solutionText() {
        return English.paragraph(solution);
    }

    public Severity severity() {
        if (badness < 0) {
            return Severity.NA;
        }
        return badness < NOTABLE ? Severity.OK : badness < WARNING ? Severity.INFO : Severity.WARNING;
    }

    /** On JMC's scale, where 25 is information, 75 a warning, and 100 the maximum. */
    public double score() {
        if (badness < NOTABLE) {
            return badness < 0 ? -1 : 25 * badness / NOTABLE;
        }
        return badness < WARNING ? 25 + 50 * (badness - NOTABLE) / (WARNING - NOTABLE) : 100 - 25 / badness;
    }

    public boolean isProblem() {
        return badness >= NOTABLE;
    }

    /** The stalls that its sentences tell of. */
    public Stream<Stall> namedStalls() {
        return Stream.concat(summary.stream(), explanation.stream())
                .flatMap(phrase -> phrase.arguments().stream())
                .filter(Stall.class::isInstance)
                .map(Stall.class::cast);
    }
}
