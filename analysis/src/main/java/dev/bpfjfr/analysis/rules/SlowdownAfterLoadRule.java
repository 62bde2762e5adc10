package dev.bpfjfr.analysis.rules;

import dev.bpfjfr.analysis.model.Coverage;
import dev.bpfjfr.analysis.programs.ProgramCatalog;
import dev.bpfjfr.analysis.programs.RecordedProgram;
import dev.bpfjfr.analysis.rules.Series.Step;
import dev.bpfjfr.analysis.text.Phrase;
import dev.bpfjfr.analysis.text.Phrases;
import dev.bpfjfr.analysis.text.Template;
import dev.bpfjfr.protocol.catalog.FeatureNames;
import dev.bpfjfr.protocol.catalog.ProgramEvents;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/** The application got slower just after someone loaded a BPF program. Unless cost was measured, that is a hint. */
public final class SlowdownAfterLoadRule extends Rule {
    /** @param end of the time after the load that is compared */
    private record Load(RecordedProgram program, long time, long end) {}

    private record Suspect(Load load, Step step) {}

    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);
    private static final int FEWEST_EVENTS = 20;
    private static final int FEWEST_CPU_READINGS = 4;

    /** The share of the JVM's CPU time below which a program cannot have caused a slowdown. */
    private static final double SUSPECT_SHARE = 0.01;

    private static final double ONLY_A_HINT = 0.9;
    private static final Limit FACTOR = Limit.number(
            "SlowdownAfterLoad.factor", "Slowdown factor", "Report when a median grows by this factor after a load", 2);
    private static final Limit WINDOW = Limit.millis(
            "SlowdownAfterLoad.window", "Window", "How much time to compare on each side of a load", 10_000);

    public SlowdownAfterLoadRule() {
        super("SlowdownAfterLoad", "Slowdown After a BPF Load", Topic.PROGRAMS);
    }

    @Override
    public List<Limit> limits() {
        return List.of(FACTOR, WINDOW);
    }

    @Override
    Verdict judge(Analysis analysis, Limit.Values limits) {
        Coverage.BlindSpot blindSpot = analysis.coverage().blindSpot(FeatureNames.PROGRAMS, ProgramEvents.LOAD.name());
        if (blindSpot != null) {
            return Verdict.notApplicable(blindSpot);
        }
        long window = (long) WINDOW.in(limits);
        List<Load> loads = loads(analysis, window);
        if (loads.isEmpty()) {
            return Verdict.fine(Template.NO_LOADS.of());
        }
        List<Suspect> suspects = new ArrayList<>();
        boolean compared = false;
        for (Series series : series(analysis)) {
            for (Load load : loads) {
                compared |= series.canCompare(load.time - window, load.time, load.end);
                Step step = series.rise(load.time - window, load.time, load.end);
                if (step != null && step.factor() >= FACTOR.in(limits)) {
                    suspects.add(new Suspect(load, step));
                }
            }
        }
        if (suspects.isEmpty()) {
            return compared
                    ? Verdict.fine(Template.NO_SLOWDOWN.of(loads.size()))
                    : Verdict.notApplicable(Template.TOO_FEW_EVENTS.of());
        }
        Suspect worst = Collections.max(
                suspects,
                Comparator.comparingLong((Suspect suspect) -> suspect.load.program.samples())
                        .thenComparingDouble(suspect -> suspect.step.factor()));
        long others = suspects.stream().map(Suspect::load).distinct().count() - 1;
        return verdictOn(worst, others, worst.step.factor() / FACTOR.in(limits), analysis.programs());
    }

    private static Verdict verdictOn(Suspect suspect, long others, double badness, ProgramCatalog catalog) {
        Double share = catalog.share(suspect.load.program);
        List<Phrase> summary = List.of(suspect.step.following(Phrases.of(suspect.load.program), suspect.load.time));
        List<Phrase> explanation = new ArrayList<>();
        explanation.add(share == null ? Template.MAYBE_COINCIDENCE.of() : Template.COST_IN_RECORDING.of(share));
        if (others > 0) {
            explanation.add(Template.OTHER_LOADS.of(others));
        }
        return share == null
                ? Verdict.of(ONLY_A_HINT, summary, explanation, List.of(Template.FIX_MEASURE_COST.of()))
                : Verdict.of(badness, summary, explanation, List.of(Template.FIX_UNLOAD.of()));
    }

    /** The loads of other people's programs that stayed for a second, unless the samples show that one cost little. */
    private static List<Load> loads(Analysis analysis, long window) {
        ProgramCatalog catalog = analysis.programs();

        long end = analysis.coverage().end();
        List<Load> loads = new ArrayList<>();
        for (RecordedProgram program : catalog.ranked()) {
            Long time = program.loadSeenAt();
            if (time == null || program.own()) {
                continue;
            }
            long gone = Objects.requireNonNullElse(program.unloadedAt(), end);
            double presence = (double) (gone - time) / analysis.coverage().duration();
            // A program that runs with interrupts off has no samples, and shows in its run time alone.
            boolean suspect = Objects.requireNonNullElse(catalog.share(program), 1.0) >= SUSPECT_SHARE * presence
                    || (program.samples() == 0 && program.runNanos() >= SUSPECT_SHARE * (gone - time));
            if (gone - time >= SECOND && suspect) {
                loads.add(new Load(program, time, Math.min(gone, time + window)));
            }
        }
        loads.sort(Comparator.comparingLong(Load::time));
        return loads;
    }

    /** The durations of the application's own events and of timed calls, and the kernel's part in the JVM's CPU time. */
    private static List<Series> series(Analysis analysis) {
        List<Series> series = new ArrayList<>();
        analysis.measurements()
                .durations()
                .forEach((type, points) -> series.add(new Series(type, Template.MEDIAN_ROSE, FEWEST_EVENTS, points)));
        series.add(new Series(
                "jdk.CPULoad",
                Template.KERNEL_TIME_ROSE,
                FEWEST_CPU_READINGS,
                analysis.measurements().kernelPerUserTime()));
        return series;
    }
}
