package dev.bpfjfr.analysis.rules;

import dev.bpfjfr.analysis.explain.Part;
import dev.bpfjfr.analysis.model.Activity;
import dev.bpfjfr.analysis.model.StallTime;
import dev.bpfjfr.analysis.text.Phrase;
import dev.bpfjfr.analysis.text.Template;
import dev.bpfjfr.protocol.catalog.WaitDetail;
import dev.bpfjfr.protocol.catalog.WaitEvents;
import java.util.List;

/** One end of a connection held a small write back, while the other held back the ACK that it was waiting for. */
public final class NagleRule extends SubjectRule {
    /** An answer can arrive just after a delayed ACK by chance. */
    private static final int LEAST_WAITS = 3;

    public NagleRule() {
        super("Nagle", "Nagle and Delayed ACK", WaitEvents.SUMMARY.name(), Template.WAITING_FOR_HELD_WRITES, 2000);
    }

    static boolean isNagle(Activity.Stalled wait) {
        return wait.detail() == WaitDetail.NAGLE || wait.detail() == WaitDetail.PEER_NAGLE;
    }

    @Override
    List<StallTime> claimed(List<StallTime> all) {
        List<StallTime> held =
                all.stream().filter(time -> isNagle(time.activity())).toList();
        return held.stream().mapToLong(StallTime::count).sum() < LEAST_WAITS ? List.of() : held;
    }

    @Override
    Template shareTemplate() {
        return Template.SHARE_FOR;
    }

    @Override
    Phrase solution(StallTime worst) {
        return (worst.activity().detail() == WaitDetail.NAGLE ? Template.FIX_NAGLE : Template.FIX_PEER_NAGLE).of();
    }

    @Override
    boolean isAbout(Part part, ExplainedRequests.Explained request) {
        return part.activity() instanceof Activity.Stalled wait && isNagle(wait);
    }
}
