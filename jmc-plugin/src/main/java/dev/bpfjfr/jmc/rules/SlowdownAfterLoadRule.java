package dev.bpfjfr.jmc.rules;

import dev.bpfjfr.jmc.Evidence;
import dev.bpfjfr.jmc.Row;
import dev.bpfjfr.jmc.Words;
import dev.bpfjfr.jmc.programs.ProgramCatalog;
import dev.bpfjfr.jmc.programs.RecordedProgram;
import dev.bpfjfr.jmc.rules.Series.Point;
import dev.bpfjfr.jmc.rules.Series.Step;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.openjdk.jmc.common.item.IItemIterable;
import org.openjdk.jmc.common.unit.IQuantity;
import org.openjdk.jmc.common.unit.UnitLookup;
import org.openjdk.jmc.common.util.IPreferenceValueProvider;

/** The application got slower just after someone loaded a BPF program. Unless cost was measured, that is a hint. */
public final class SlowdownAfterLoadRule extends KernelRule {
    /** @param end of the time after the load that is compared */
    private record Load(RecordedProgram program, long time, long end) {}

    private record Suspect(Load load, Step step) {}

    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);
    private static final int FEWEST_EVENTS = 20;
    private static final int FEWEST_CPU_READINGS = 4;

    /** Below this share of the machine, the CPU load's readings are mostly rounding. */
    private static final double LEAST_CPU_LOAD = 0.01;

    /** The share of the JVM's CPU time from which a program is more than a bystander. */
    private static final double GUILTY_SHARE = 0.01;

    private static final double ONLY_A_HINT = 0.9;
    private static final Limit FACTOR = Limit.number(
            "SlowdownAfterLoad.factor", "Slowdown factor", "Report when a median grows by this factor after a load", 2);
    private static final Limit WINDOW = Limit.millis(
            "SlowdownAfterLoad.window", "Window", "How much time to compare on each side of a load", 10_000);

    public SlowdownAfterLoadRule() {
        super("SlowdownAfterLoad", "Slowdown After a BPF Load", PROGRAMS);
    }

    @Override
    List<Limit> limits() {
        return List.of(FACTOR, WINDOW);
    }

    @Override
    Verdict judge(Evidence evidence, IPreferenceValueProvider preferences) {
        String blindSpot = evidence.coverage().blindSpot("programs", "bpf.ProgramLoad");
        if (blindSpot != null) {
            return Verdict.notApplicable(blindSpot);
        }
        long window = (long) WINDOW.in(preferences);
        List<Load> loads = loads(evidence, window);
        if (loads.isEmpty()) {
            return Verdict.fine("Nobody else loaded a BPF program that stayed and could have cost the JVM time.");
        }
        List<Suspect> suspects = new ArrayList<>();
        boolean compared = false;
        for (Series series : series(evidence)) {
            for (Load load : loads) {
                compared |= series.canCompare(load.time - window, load.time, load.end);
                Step step = series.rise(load.time - window, load.time, load.end);
                if (step != null && step.factor() >= FACTOR.in(preferences)) {
                    suspects.add(new Suspect(load, step));
                }
            }
        }
        if (suspects.isEmpty()) {
            return compared
                    ? Verdict.fine("Nothing got slower after " + Words.count(loads.size(), "program load") + ".")
                    : Verdict.notApplicable("Too few events surround the program loads to compare before and after.");
        }
        Suspect worst = Collections.max(
                suspects,
                Comparator.comparingLong((Suspect suspect) -> suspect.load.program.samples())
                        .thenComparingDouble(suspect -> suspect.step.factor()));
        long others = suspects.stream().map(Suspect::load).distinct().count() - 1;
        return accuse(worst, others, worst.step.factor() / FACTOR.in(preferences), evidence.programs());
    }

    private static Verdict accuse(Suspect suspect, long others, double badness, ProgramCatalog catalog) {
        Double share = catalog.share(suspect.load.program);
        String summary = suspect.load.program.introduction() + " arrived at " + Words.time(suspect.load.time)
                + ", and then " + suspect.step + ".";
        String company = others == 0 ? "" : " A slowdown also followed " + Words.count(others, "other load") + ".";
        return share == null
                ? Verdict.of(
                        ONLY_A_HINT,
                        summary,
                        "Its cost was not measured, so this may be a coincidence." + company,
                        "Record with cost=on to find out, or have it unloaded and compare.")
                : Verdict.of(
                        badness,
                        summary,
                        "It took " + Words.percent(share) + " of the JVM's CPU time in the whole recording." + company,
                        "Have it unloaded and compare, or ask its owner to exempt this process.");
    }

    /** Of other people's programs that stayed for a second, less those that the samples clear. */
    private static List<Load> loads(Evidence evidence, long window) {
        ProgramCatalog catalog = evidence.programs();
        Map<Long, RecordedProgram> byId =
                catalog.ranked().stream().collect(Collectors.toMap(program -> (long) program.id(), program -> program));
        long end = evidence.coverage().end();
        List<Load> loads = new ArrayList<>();
        evidence.rows("bpf.ProgramLoad").forEach(event -> {
            RecordedProgram program = byId.get(event.numberOr("programId", -1));
            if (program == null || program.own()) {
                return;
            }
            long time = event.startTime();
            long gone = program.unloaded() == null ? end : ChronoUnit.NANOS.between(Instant.EPOCH, program.unloaded());
            double presence = (double) (gone - time) / evidence.coverage().duration();
            // A program that runs with interrupts off has no samples, and shows in its run time alone.
            boolean suspect = Objects.requireNonNullElse(catalog.share(program), 1.0) >= GUILTY_SHARE * presence
                    || (program.samples() == 0 && program.runNanos() >= GUILTY_SHARE * (gone - time));
            if (gone - time >= SECOND && suspect) {
                loads.add(new Load(program, time, Math.min(gone, time + window)));
            }
        });
        return loads;
    }

    /** The durations of the application's own events and of timed calls, and the kernel's part in the JVM's CPU time. */
    private static List<Series> series(Evidence evidence) {
        Map<String, List<Point>> durations = new TreeMap<>();
        for (IItemIterable items : evidence.events()) {
            String type = items.getType().getIdentifier();
            if (type.equals("kernel.MethodCall") || type.equals("bpf.Call") || !type.matches("(jdk|bpf|kernel)\\..*")) {
                List<Point> points = durations.computeIfAbsent(type, first -> new ArrayList<>());
                Row.of(items).forEach(event -> points.add(new Point(event.startTime(), event.duration())));
            }
        }
        List<Series> series = new ArrayList<>();
        durations.forEach((type, points) ->
                series.add(new Series("the median " + Words.name(type), Words::duration, FEWEST_EVENTS, points)));
        List<Point> kernelPerUser = evidence.rows("jdk.CPULoad")
                .filter(load -> share(load, "jvmUser") >= LEAST_CPU_LOAD)
                .map(load -> new Point(load.startTime(), share(load, "jvmSystem") / share(load, "jvmUser")))
                .toList();
        series.add(new Series(
                "the JVM's kernel time for each second of user time",
                ratio -> String.format(Locale.ROOT, "%.2f s", ratio),
                FEWEST_CPU_READINGS,
                kernelPerUser));
        return series;
    }

    private static double share(Row load, String field) {
        return load.value(field) instanceof IQuantity share ? share.doubleValueIn(UnitLookup.PERCENT_UNITY) : 0;
    }
}
