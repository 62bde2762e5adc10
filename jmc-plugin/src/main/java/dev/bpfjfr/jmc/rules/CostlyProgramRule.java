package dev.bpfjfr.jmc.rules;

import dev.bpfjfr.jmc.Evidence;
import dev.bpfjfr.jmc.Words;
import dev.bpfjfr.jmc.programs.ProgramCatalog;
import dev.bpfjfr.jmc.programs.RecordedProgram;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import org.openjdk.jmc.common.util.IPreferenceValueProvider;

/** A BPF program takes much of the JVM's CPU time, or of the host's. */
public final class CostlyProgramRule extends KernelRule {
    /** Fewer could be chance. */
    private static final int FEWEST_SAMPLES = 10;

    private static final Limit SHARE = Limit.percent(
            "CostlyProgram.share",
            "Share of CPU time",
            "Warn when one program takes this much of the JVM's CPU time, or of all the host's CPUs. Inform at a fifth"
                    + " of it",
            10);

    public CostlyProgramRule() {
        super("CostlyProgram", "Costly BPF Program", PROGRAMS);
    }

    @Override
    List<Limit> limits() {
        return List.of(SHARE);
    }

    @Override
    Verdict judge(Evidence evidence, IPreferenceValueProvider preferences) {
        ProgramCatalog catalog = evidence.programs();
        if (catalog.totalSamples() == 0 && !catalog.hasRuns()) {
            return Verdict.notApplicable("The cost of BPF programs was not measured. Record with cost=on.");
        }
        long cpus = evidence.rows("jdk.CPUInformation")
                .mapToLong(cpu -> cpu.numberOr("hwThreads", 0))
                .max()
                .orElse(0);
        double hostNanos = (double) cpus * evidence.coverage().duration();
        // A program that runs with interrupts off has no samples, and shows in its run time alone.
        ToDoubleFunction<RecordedProgram> ofHost = program -> cpus == 0 ? 0 : program.runNanos() / hostNanos;
        ToDoubleFunction<RecordedProgram> ofJvm = program ->
                program.samples() < FEWEST_SAMPLES ? 0 : Objects.requireNonNullElse(catalog.share(program), 0.0);
        ToDoubleFunction<RecordedProgram> cost =
                program -> Math.max(ofHost.applyAsDouble(program), ofJvm.applyAsDouble(program));
        if (catalog.ranked().stream().allMatch(program -> cost.applyAsDouble(program) == 0)) {
            return Verdict.fine("No BPF program took a measurable share of the CPU time.");
        }
        RecordedProgram worst = Collections.max(catalog.ranked(), Comparator.comparingDouble(cost));
        String took = ofJvm.applyAsDouble(worst) >= ofHost.applyAsDouble(worst)
                ? " of the JVM's CPU time (" + worst.samples() + " of " + catalog.totalSamples() + " samples)."
                : " of the host's " + Words.count(cpus, "CPU") + ".";
        return Verdict.of(
                cost.applyAsDouble(worst) / SHARE.in(preferences),
                worst.introduction() + " took " + Words.percent(cost.applyAsDouble(worst)) + took,
                details(worst),
                worst.own()
                        ? "It is this agent's own. Probe less, or filter earlier in the program."
                        : "Ask its owner to exempt this process or make it cheaper. The command 'annotate FILE "
                                + worst.id() + "' shows its cost line by line.");
    }

    private static String details(RecordedProgram program) {
        String runs = program.runCount() == 0
                ? ""
                : "It ran " + Words.count(program.runCount(), "time") + " on the host, for "
                        + Words.duration((double) program.runNanos() / program.runCount()) + " each. ";
        String line = program.hottestLine()
                .map(cost -> "Its hottest line is " + Words.name(cost.line().file()) + ":"
                        + cost.line().number() + ".")
                .orElse("");
        return (runs + line).strip();
    }
}
