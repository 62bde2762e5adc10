package dev.bpfjfr.analysis.rules;

import dev.bpfjfr.analysis.interval.IntervalSet;
import dev.bpfjfr.analysis.model.Coverage;
import dev.bpfjfr.analysis.model.Pauses;
import dev.bpfjfr.analysis.model.Pauses.Pause;
import dev.bpfjfr.analysis.model.RecordingModel;
import dev.bpfjfr.analysis.model.Stall;
import dev.bpfjfr.analysis.text.Phrase;
import dev.bpfjfr.analysis.text.Phrases;
import dev.bpfjfr.analysis.text.Template;
import dev.bpfjfr.protocol.catalog.FeatureNames;
import dev.bpfjfr.protocol.catalog.StallCause;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The kernel stalled a thread that the whole JVM was waiting for. No tuning of the collector cures that. */
public final class StretchedPauseRule extends Rule {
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
        super("StretchedPauses", "Pauses Stretched by the Kernel", Topic.STALLS);
    }

    @Override
    public List<Limit> limits() {
        return List.of(PER_SECOND, LONGEST);
    }

    @Override
    Verdict judge(RecordingModel model, Limit.Values limits) {
        Pauses pauses = model.pauses();
        List<Stretch> stretches = pauses.all().stream()
                .<Stretch>mapMulti((pause, found) -> {
                    List<Stall> stalls = pauses.stallsIn(pause);
                    if (!stalls.isEmpty()) {
                        IntervalSet rest = new IntervalSet(pause);
                        found.accept(new Stretch(
                                pause, stalls.stream().mapToLong(rest::remove).sum(), stalls.get(0)));
                    }
                })
                .toList();
        List<Phrase> omissions = omissions(model);
        if (stretches.isEmpty()) {
            return omissions.isEmpty() ? nothingFound(model) : Verdict.notApplicable(omissions.get(0));
        }
        Stretch worst = stretches.stream()
                .max(Comparator.comparingLong(Stretch::stalled))
                .orElseThrow();
        long stalled = stretches.stream().mapToLong(Stretch::stalled).sum();
        long paused = pauses.all().stream().mapToLong(Pause::nanos).sum();
        return Verdict.of(
                Math.max(
                        1e9 * stalled / model.coverage().duration() / PER_SECOND.in(limits),
                        worst.stalled / LONGEST.in(limits)),
                List.of(Template.PAUSES_STRETCHED.of(
                        paused, stalled, stretches.size(), pauses.all().size())),
                Stream.concat(
                                Stream.of(Template.WORST_PAUSE.of(
                                        worst.stalled,
                                        worst.pause.nanos(),
                                        Phrases.of(worst.pause.activity()),
                                        worst.pause.start(),
                                        worst.main.thread().name(),
                                        Phrases.of(worst.main.activity()))),
                                omissions.stream())
                        .toList(),
                Stream.ofNullable(solution(worst.main)).map(Template::of).toList());
    }

    /** A total of omitted stalls has no thread or exact time, so it cannot be matched with a pause. */
    private static List<Phrase> omissions(RecordingModel model) {
        long pauses = model.pauses().all().stream()
                .filter(pause ->
                        pause.nanos() >= StallCause.DEFAULT_THRESHOLD.toNanos() && model.hasOmittedAround(pause))
                .count();
        return pauses == 0 ? List.of() : List.of(Template.OMITTED_AROUND_PAUSES.of(pauses));
    }

    private static Verdict nothingFound(RecordingModel model) {
        Coverage.BlindSpot noStalls = model.coverage().blindSpot(FeatureNames.STALLS, StallCause.RUN_QUEUE.type());
        int pauses = model.pauses().all().size();
        if (noStalls != null) {
            return Verdict.notApplicable(noStalls);
        }
        return pauses == 0
                ? Verdict.notApplicable(Template.NO_PAUSES.of())
                : Verdict.fine(Template.NO_STALL_IN_PAUSES.of(pauses));
    }

    /** Null for a cause for which pauses have no remedy of their own. */
    private static @Nullable Template solution(Stall stall) {
        return Map.of(
                        StallCause.RUN_QUEUE,
                                stall.activity().isBehindOwnThread()
                                        ? Template.FIX_PAUSE_OWN_THREADS
                                        : Template.FIX_PAUSE_QUEUEING,
                        StallCause.THROTTLE, Template.FIX_PAUSE_QUOTA,
                        StallCause.PAGE_FAULT,
                                String.valueOf(stall.subject()).contains("hsperfdata")
                                        ? Template.FIX_PERF_DATA
                                        : Template.FIX_PAUSE_FAULTS,
                        StallCause.BLOCKED, Template.FIX_PAUSE_LOG,
                        StallCause.RECLAIM, Template.FIX_PAUSE_RECLAIM)
                .get(stall.cause());
    }
}
