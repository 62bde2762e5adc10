package dev.bpfjfr.analysis.rules;

import dev.bpfjfr.analysis.explain.Part;
import dev.bpfjfr.analysis.model.Activity;
import dev.bpfjfr.analysis.model.Coverage;
import dev.bpfjfr.analysis.model.Stall;
import dev.bpfjfr.analysis.text.Phrase;
import dev.bpfjfr.analysis.text.Phrases;
import dev.bpfjfr.analysis.text.Template;
import dev.bpfjfr.protocol.catalog.FeatureNames;
import dev.bpfjfr.protocol.catalog.StallCause;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The kernel stalled a thread that the whole JVM was waiting for. No tuning of the collector cures that. */
public final class StretchedPauseRule extends Rule {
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
    Verdict judge(Analysis analysis, Limit.Values limits) {
        Stretches pauses = analysis.pauses();
        Stretches.Stretch worst = pauses.worst;
        List<Phrase> omissions =
                pauses.nearOmitted == 0 ? List.of() : List.of(Template.OMITTED_AROUND_PAUSES.of(pauses.nearOmitted));
        if (worst == null) {
            return omissions.isEmpty() ? nothingFound(analysis) : Verdict.notApplicable(omissions.get(0));
        }
        long stalled = pauses.stalledNanos;
        return Verdict.of(
                Math.max(
                        1e9 * stalled / analysis.coverage().duration() / PER_SECOND.in(limits),
                        worst.stalled() / LONGEST.in(limits)),
                List.of(Template.PAUSES_STRETCHED.of(pauses.nanos(), stalled, pauses.stretched, pauses.count())),
                Stream.concat(
                                Stream.of(Template.WORST_PAUSE.of(
                                        worst.stalled(),
                                        worst.pause().nanos(),
                                        Phrases.of(worst.pause().activity()),
                                        worst.pause().start(),
                                        worst.main(),
                                        Phrases.of(worst.main().activity()))),
                                omissions.stream())
                        .toList(),
                Stream.ofNullable(solution(worst.main())).map(Template::of).toList());
    }

    private static Verdict nothingFound(Analysis analysis) {
        Coverage.BlindSpot noStalls = analysis.coverage().blindSpot(FeatureNames.STALLS, StallCause.RUN_QUEUE.type());
        long pauses = analysis.pauses().count();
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

    @Override
    boolean isAbout(Part part, ExplainedRequests.Explained request) {
        return part.activity() instanceof Activity.AwaitingThread;
    }
}
