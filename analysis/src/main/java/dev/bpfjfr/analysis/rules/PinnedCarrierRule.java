package dev.bpfjfr.analysis.rules;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.analysis.explain.Part;
import dev.bpfjfr.analysis.explain.PartPhrases;
import dev.bpfjfr.analysis.model.Coverage;
import dev.bpfjfr.analysis.text.Phrases;
import dev.bpfjfr.analysis.text.Template;
import dev.bpfjfr.protocol.catalog.FeatureNames;
import dev.bpfjfr.protocol.catalog.WaitEvents;
import java.util.Comparator;
import java.util.List;

/** Virtual threads were ready to run while the carriers slept, with other virtual threads on them. */
public final class PinnedCarrierRule extends Rule {
    private static final Limit PER_REQUEST = SlowRequests.limit("PinnedCarrier", "waiting for a pinned carrier", 25);
    private static final Limit LONGEST = Limit.millis(
            "PinnedCarrier.longest",
            "Longest wait",
            "Warn when one request waits this long for pinned carriers. Inform at a fifth of it",
            500);

    public PinnedCarrierRule() {
        super("PinnedCarrier", "Pinned Carriers", Topic.REQUESTS);
    }

    @Override
    public List<Limit> limits() {
        return List.of(PER_REQUEST, LONGEST);
    }

    @Override
    Verdict judge(Analysis analysis, Limit.Values limits) {
        if (!analysis.hasVirtualThreads()) {
            return Verdict.notApplicable(Template.NO_VIRTUAL_THREADS.of());
        }
        Coverage.BlindSpot blindSpot = analysis.coverage().blindSpot(FeatureNames.STALLS, WaitEvents.LIST.name());
        if (blindSpot != null && !analysis.coverage().isSampled()) {
            return Verdict.notApplicable(blindSpot);
        } else if (SlowRequests.of(analysis).isEmpty()) {
            return Verdict.notApplicable(Template.NO_REQUESTS.of());
        }
        SlowRequests.Share share = SlowRequests.shareOnAnyThread(analysis, PartPhrases::isPinned);
        if (share == null) {
            return Verdict.fine(Template.NO_PINNING.of());
        }
        Part longest = SlowRequests.of(analysis).stream()
                .flatMap(request -> request.breakdown().parts().stream())
                .filter(PartPhrases::isPinned)
                .max(Comparator.comparingLong(Part::nanos))
                .orElse(null);
        Part wait = longest == null ? share.largest() : longest;
        Part cause = wait.parts().get(0);
        String pinner = requireNonNull(wait.awaited()).thread().name();
        return Verdict.of(
                Math.max(
                        SlowRequests.badness(share, analysis, PER_REQUEST, limits),
                        longest == null ? 0 : longest.nanos() / LONGEST.in(limits)),
                List.of(
                        SlowRequests.spent(share, analysis),
                        Template.PINNER_WAS.of(
                                pinner, SlowRequests.located(Phrases.of(cause.activity()), cause, analysis, null))),
                List.of(),
                List.of(Template.FIX_PINNING.of()));
    }

    @Override
    boolean isAbout(Part part, ExplainedRequests.Explained request) {
        return PartPhrases.isPinned(part);
    }
}
