package dev.bpfjfr.analysis.rules;

import dev.bpfjfr.analysis.programs.ProgramCatalog;
import dev.bpfjfr.analysis.programs.RecordedProgram;
import dev.bpfjfr.analysis.text.Phrase;
import dev.bpfjfr.analysis.text.Phrases;
import dev.bpfjfr.analysis.text.Template;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.ToDoubleFunction;

/** A BPF program takes much of the JVM's CPU time, or of the host's. */
public final class CostlyProgramRule extends Rule {
    /** With fewer samples than this, a share could be chance. */
    private static final int FEWEST_SAMPLES = 10;

    private static final Limit SHARE = Limit.percent(
            "CostlyProgram.share",
            "Share of CPU time",
            "Warn when one program takes this much of the JVM's CPU time, or of all the host's CPUs. Inform at a fifth"
                    + " of it",
            10);

    public CostlyProgramRule() {
        super("CostlyProgram", "Costly BPF Program", Topic.PROGRAMS);
    }

    @Override
    public List<Limit> limits() {
        return List.of(SHARE);
    }

    @Override
    Verdict judge(Analysis analysis, Limit.Values limits) {
        ProgramCatalog catalog = analysis.programs();
        if (catalog.totalSamples() == 0 && !catalog.hasRuns()) {
            return Verdict.notApplicable(Template.COST_NOT_MEASURED.of());
        }
        long cpus = analysis.measurements().hardwareThreads();
        double hostNanos = (double) cpus * analysis.coverage().duration();
        // A program that runs with interrupts off has no samples, and shows in its run time alone.
        ToDoubleFunction<RecordedProgram> ofHost = program -> cpus == 0 ? 0 : program.runNanos() / hostNanos;
        ToDoubleFunction<RecordedProgram> ofJvm = program ->
                program.samples() < FEWEST_SAMPLES ? 0 : Objects.requireNonNullElse(catalog.share(program), 0.0);
        ToDoubleFunction<RecordedProgram> cost =
                program -> Math.max(ofHost.applyAsDouble(program), ofJvm.applyAsDouble(program));
        if (catalog.ranked().stream().allMatch(program -> cost.applyAsDouble(program) == 0)) {
            return Verdict.fine(Template.NO_COST.of());
        }
        RecordedProgram worst = Collections.max(catalog.ranked(), Comparator.comparingDouble(cost));
        double share = cost.applyAsDouble(worst);
        Phrase took = ofJvm.applyAsDouble(worst) >= ofHost.applyAsDouble(worst)
                ? Template.COST_TO_JVM.of(Phrases.of(worst), share, worst.samples(), catalog.totalSamples())
                : Template.COST_TO_HOST.of(Phrases.of(worst), share, cpus);
        Phrase solution = worst.own() ? Template.FIX_OWN_PROGRAM.of() : Template.FIX_OTHER_PROGRAM.of(worst.id());
        return Verdict.of(share / SHARE.in(limits), List.of(took), details(worst), List.of(solution));
    }

    private static List<Phrase> details(RecordedProgram program) {
        List<Phrase> details = new ArrayList<>();
        if (program.runCount() > 0) {
            details.add(Template.RUNS.of(program.runCount(), (double) program.runNanos() / program.runCount()));
        }
        program.hottestLine()
                .ifPresent(cost -> details.add(
                        Template.HOTTEST_LINE.of(cost.line().file(), cost.line().number())));
        return details;
    }
}
