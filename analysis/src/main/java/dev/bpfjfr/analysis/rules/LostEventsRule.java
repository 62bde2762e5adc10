package dev.bpfjfr.analysis.rules;

import dev.bpfjfr.analysis.model.Coverage.Loss;
import dev.bpfjfr.analysis.text.Phrase;
import dev.bpfjfr.analysis.text.Template;
import dev.bpfjfr.protocol.catalog.AgentEvents;
import java.util.ArrayList;
import java.util.List;

/** Records were dropped, by the agent or by JFR, so the other verdicts may understate. */
public final class LostEventsRule extends Rule {
    private static final int MOST_NAMED = 4;
    private static final Limit RECORDS =
            Limit.number("LostEvents.records", "Lost records", "Warn at this many. Inform at any", 1000);

    public LostEventsRule() {
        super("LostEvents", "Lost Events", Topic.AGENT);
    }

    @Override
    public List<Limit> limits() {
        return List.of(RECORDS);
    }

    @Override
    Verdict judge(Analysis analysis, Limit.Values limits) {
        List<Loss> losses = analysis.coverage().losses();
        long jfrBytes = analysis.coverage().bytesLostByJfr();
        if (losses.isEmpty() && jfrBytes == 0) {
            String type = AgentEvents.DATA_LOSS.name();
            return analysis.coverage().isDisabled(type)
                    ? Verdict.notApplicable(Template.TYPE_DISABLED.of(type))
                    : Verdict.fine(Template.NO_LOSS.of());
        }
        List<Phrase> lost = new ArrayList<>();
        List<Phrase> solution = new ArrayList<>();
        losses.stream()
                .limit(MOST_NAMED)
                .forEach(loss -> lost.add(
                        loss.count() == 0
                                ? Template.LOST_UNCOUNTED.of(loss.source())
                                : Template.LOST_RECORDS.of(loss.count(), loss.source())));
        if (losses.size() > MOST_NAMED) {
            lost.add(Template.LOST_ELSEWHERE.of(losses.size() - MOST_NAMED));
        }
        if (!losses.isEmpty()) {
            solution.add(Template.FIX_AGENT_LOSS.of());
        }
        if (jfrBytes > 0) {
            lost.add(Template.LOST_BY_JFR.of(jfrBytes));
            solution.add(Template.FIX_JFR_LOSS.of());
        }
        return Verdict.of(
                Math.max(Verdict.NOTABLE, losses.stream().mapToLong(Loss::count).sum() / RECORDS.in(limits)),
                List.of(Template.LOST.of(lost)),
                List.of(Template.TOTALS_TOO_LOW.of()),
                solution);
    }
}
