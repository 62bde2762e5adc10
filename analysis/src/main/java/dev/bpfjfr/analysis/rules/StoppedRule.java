package dev.bpfjfr.analysis.rules;

import dev.bpfjfr.analysis.explain.Part;
import dev.bpfjfr.analysis.model.Coverage;
import dev.bpfjfr.analysis.model.Stops;
import dev.bpfjfr.analysis.text.Template;
import dev.bpfjfr.protocol.catalog.CauseId;
import dev.bpfjfr.protocol.catalog.FeatureNames;
import dev.bpfjfr.protocol.catalog.StallCause;
import java.util.List;

/** A signal, a debugger or a cgroup's freezer stopped the whole process. */
public final class StoppedRule extends Rule {
    private static final Limit PER_SECOND = Limit.millis(
            "Stopped.perSecond",
            "Stopped time per second",
            "Warn when the process is stopped this long in each second. Inform at a fifth of it",
            50);
    private static final Limit LONGEST = Limit.millis(
            "Stopped.longest", "Longest stop", "Warn when one stop lasts this long. Inform at a fifth of it", 200);

    public StoppedRule() {
        super("Stopped", "Process Stopped", Topic.STALLS);
    }

    @Override
    public List<Limit> limits() {
        return List.of(PER_SECOND, LONGEST);
    }

    @Override
    Verdict judge(Analysis analysis, Limit.Values limits) {
        Stops stops = analysis.stops();
        Stops.Stop worst = stops.longest();
        if (worst == null) {
            Coverage coverage = analysis.coverage();
            // Stops are seen only beside other stalls, and in recordings of format 1 they are kernel.Blocked.
            StallCause needed =
                    coverage.isDisabled(StallCause.STOPPED.type()) ? StallCause.STOPPED : StallCause.BLOCKED;
            Coverage.BlindSpot blindSpot = coverage.blindSpot(FeatureNames.STALLS, needed.type());
            return blindSpot == null ? Verdict.fine(Template.NO_STOPS.of()) : Verdict.notApplicable(blindSpot);
        }

        long nanos = stops.nanos();
        Template solution = switch (String.valueOf(worst.kind())) {
            case "cgroup freezer" -> Template.FIX_FREEZER;
            case "debugger" -> Template.FIX_DEBUGGER;
            default -> Template.FIX_STOP_SIGNAL;
        };
        return Verdict.of(
                Math.max(
                        1e9 * nanos / analysis.coverage().duration() / PER_SECOND.in(limits),
                        worst.nanos() / LONGEST.in(limits)),
                List.of(Template.STOPS.of(nanos, stops.count())),
                List.of(Template.LONGEST_STOP.of(worst.nanos(), worst.start(), worst.kind())),
                List.of(solution.of()));
    }

    @Override
    boolean isAbout(Part part, ExplainedRequests.Explained request) {
        return part.cause().equals(CauseId.STOPPED);
    }
}
