package dev.bpfjfr.analysis.rules;

import dev.bpfjfr.analysis.model.StallTime;
import dev.bpfjfr.analysis.model.StallTotal;
import dev.bpfjfr.analysis.text.Phrase;
import dev.bpfjfr.analysis.text.Template;
import dev.bpfjfr.protocol.catalog.StallCause;
import java.util.List;

/** A rule on stalls that blames the file, cgroup or other subject that cost the most. */
abstract class SubjectRule extends StallRule {
    SubjectRule(String id, String name, StallCause cause, Template were) {
        super(id, name, cause, were);
    }

    /** @param worst the longest stall on that subject */
    abstract Phrase solution(StallTime worst);

    /** Takes the subject's share, and the subject. */
    Template shareTemplate() {
        return Template.SHARE_ON;
    }

    @Override
    Blame blame(StallTotal<StallTime> all) {
        return StallTotal.by(all.stalls(), StallTime::subject).stream()
                .filter(total -> total.longest().subject() != null)
                .findFirst()
                .map(culprit -> new Blame(
                        List.of(shareTemplate()
                                .of(
                                        share(culprit.nanos(), all),
                                        culprit.longest().subject())),
                        solution(culprit.longest())))
                .orElseGet(() -> new Blame(List.of(), solution(all.longest())));
    }
}
