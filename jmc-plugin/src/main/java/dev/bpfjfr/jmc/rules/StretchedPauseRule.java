package dev.bpfjfr.jmc.rules;

import dev.bpfjfr.jmc.Evidence;
import dev.bpfjfr.jmc.Words;
import dev.bpfjfr.jmc.stalls.Cause;
import dev.bpfjfr.jmc.stalls.Pauses;
import dev.bpfjfr.jmc.stalls.Pauses.Pause;
import dev.bpfjfr.jmc.stalls.Stall;
import dev.bpfjfr.jmc.stalls.Unclaimed;
import java.util.Comparator;
import java.util.List;
import org.openjdk.jmc.common.util.IPreferenceValueProvider;

/** The kernel stalled a thread that the whole JVM was waiting for. No tuning of the collector cures that. */
public final class StretchedPauseRule extends KernelRule {
    /** @param main the stall that covers the most of it */
    private record Stretch(Pause pause, long stalled, Stall main) {}

    private static final Limit PER_SECOND = Limit.millis(
            "StretchedPauses.perSecond",
            "Stalled pause time per second",
            "Warn when pauses are stalled this long in each second. Inform at a fifth of it",
            50);
    private static final Limit LONGEST = Limit.millis(
            "StretchedPauses.longest",
            "Stalled time in one pause",
            "Warn when one pause is stalled this long. Inform at a fifth of it",
            200);

    public StretchedPauseRule() {
        super("StretchedPauses", "Pauses Stretched by the Kernel", STALLS);
    }

    @Override
    List<Limit> limits() {
        return List.of(PER_SECOND, LONGEST);
    }

    @Override
    Verdict judge(Evidence evidence, IPreferenceValueProvider preferences) {
        Pauses pauses = evidence.pauses();
        List<Stretch> stretches = pauses.all().stream()
                .<Stretch>mapMulti((pause, found) -> {
                    List<Stall> stalls = pauses.stallsIn(pause);
                    if (!stalls.isEmpty()) {
                        Unclaimed rest = new Unclaimed(pause);
                        found.accept(new Stretch(
                                pause, stalls.stream().mapToLong(rest::claim).sum(), stalls.get(0)));
                    }
                })
                .toList();
        if (stretches.isEmpty()) {
            return nothingFound(evidence);
        }
        Stretch worst = stretches.stream()
                .max(Comparator.comparingLong(Stretch::stalled))
                .orElseThrow();
        long stalled = stretches.stream().mapToLong(Stretch::stalled).sum();
        long paused = pauses.all().stream().mapToLong(Pause::nanos).sum();
        return Verdict.of(
                Math.max(
                        1e9 * stalled / evidence.coverage().duration() / PER_SECOND.in(preferences),
                        worst.stalled / LONGEST.in(preferences)),
                "The JVM was paused for " + Words.duration(paused) + ", and for " + Words.duration(stalled)
                        + " of that a thread that it needed was stalled, in " + stretches.size() + " of "
                        + Words.count(pauses.all().size(), "pause") + ".",
                "The worst: " + Words.duration(worst.stalled) + " of " + Words.duration(worst.pause.nanos()) + " in "
                        + worst.pause.description() + " at " + Words.time(worst.pause.start()) + ", when "
                        + Words.name(worst.main.thread().name()) + " was " + worst.main.description() + ".",
                solution(worst.main));
    }

    private static Verdict nothingFound(Evidence evidence) {
        String noStalls = evidence.coverage().blindSpot("stalls", Cause.RUN_QUEUE.type());
        int pauses = evidence.pauses().all().size();
        if (noStalls != null || pauses == 0) {
            return Verdict.notApplicable(noStalls != null ? noStalls : "The recording has no pause.");
        }
        return Verdict.fine("No stall was seen in " + Words.count(pauses, "pause") + ".");
    }

    private static String solution(Stall stall) {
        return switch (stall.cause()) {
            case RUN_QUEUE ->
                stall.isBehindOwnThread()
                        ? "The JVM's threads outnumber its CPUs. Lower -XX:ParallelGCThreads, or give it more CPUs."
                        : "Give the JVM CPUs of its own, or a higher priority (cpu.weight, nice).";
            case THROTTLE -> "Raise the CPU limit, or lower -XX:ParallelGCThreads so that a pause fits in the quota.";
            case PAGE_FAULT ->
                String.valueOf(stall.subjectName()).contains("hsperfdata")
                        ? "Start with -XX:+PerfDisableSharedMem, or put /tmp in memory."
                        : "Keep the heap and mapped files in memory: no swap, and -XX:+AlwaysPreTouch.";
            case BLOCKED -> "If that is the GC log, use -Xlog:async or put it on faster storage.";
            case RECLAIM -> "Start with -XX:+AlwaysPreTouch, and leave more memory free.";
        };
    }
}
