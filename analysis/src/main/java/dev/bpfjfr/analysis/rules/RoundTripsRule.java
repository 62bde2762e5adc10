package dev.bpfjfr.analysis.rules;

import dev.bpfjfr.analysis.explain.Part;
import dev.bpfjfr.analysis.model.Activity;
import dev.bpfjfr.analysis.model.Coverage;
import dev.bpfjfr.analysis.text.Phrase;
import dev.bpfjfr.analysis.text.Template;
import dev.bpfjfr.protocol.catalog.CauseId;
import dev.bpfjfr.protocol.catalog.FeatureNames;
import dev.bpfjfr.protocol.catalog.WaitEvents;
import java.util.List;

/** Requests asked one peer many times in a row. Each answer was quick, and together they were slow. */
public final class RoundTripsRule extends Rule {
    private static final int MANY = 20;
    private static final Limit PER_REQUEST =
            SlowRequests.limit("RoundTrips", "in " + MANY + " or more waits for one peer", 25);

    public RoundTripsRule() {
        super("RoundTrips", "Many Round Trips", Topic.REQUESTS);
    }

    @Override
    public List<Limit> limits() {
        return List.of(PER_REQUEST);
    }

    @Override
    Verdict judge(Analysis analysis, Limit.Values limits) {
        Coverage.BlindSpot blindSpot = analysis.coverage().blindSpot(FeatureNames.STALLS, WaitEvents.SUMMARY.name());
        if (blindSpot != null) {
            return Verdict.notApplicable(blindSpot);
        } else if (SlowRequests.of(analysis).isEmpty()) {
            return Verdict.notApplicable(Template.NO_REQUESTS.of());
        }
        SlowRequests.Share share = SlowRequests.shareOnAnyThread(analysis, RoundTripsRule::isManyQuickAnswers);
        if (share == null) {
            return Verdict.fine(Template.NO_ROUND_TRIPS.of(MANY));
        }
        Phrase waits = Template.IN_WAITS_FOR.of(
                share.count() / share.requests(), share.largest().activity().subject());
        return Verdict.of(
                SlowRequests.badness(share, analysis, PER_REQUEST, limits),
                List.of(Template.IN_SLOW_REQUESTS.of(
                        share.requests(),
                        SlowRequests.of(analysis).size(),
                        share.nanos() / share.requests(),
                        SlowRequests.located(waits, share.largest(), analysis, share.eventStack()))),
                List.of(),
                List.of(Template.FIX_ROUND_TRIPS.of()));
    }

    static boolean isManyQuickAnswers(Part part) {
        return part.activity() instanceof Activity.Stalled wait
                && wait.cause().equals(CauseId.SOCKET)
                && wait.detail() == null
                && !wait.idle()
                && wait.subject() != null
                && part.count() >= MANY
                && part.nanos() < part.count() * SlowPeerRule.SLOW_NANOS;
    }

    @Override
    boolean isAbout(Part part, ExplainedRequests.Explained request) {
        return isManyQuickAnswers(part);
    }
}
