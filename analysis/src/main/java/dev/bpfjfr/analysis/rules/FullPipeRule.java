package dev.bpfjfr.analysis.rules;

import dev.bpfjfr.analysis.model.Activity;
import dev.bpfjfr.analysis.model.StallTime;
import dev.bpfjfr.analysis.text.Phrase;
import dev.bpfjfr.analysis.text.Template;
import dev.bpfjfr.protocol.catalog.CauseId;
import dev.bpfjfr.protocol.catalog.WaitDetail;
import dev.bpfjfr.protocol.catalog.WaitEvents;
import java.util.List;

/** Threads could not write, since whatever reads a pipe, a terminal or the standard output was behind. */
public final class FullPipeRule extends SubjectRule {
    public FullPipeRule() {
        super("FullPipe", "Full Pipe or Standard Output", WaitEvents.SUMMARY.name(), Template.WAITING_FOR_READERS, 500);
    }

    static boolean isStandardStream(Activity.Stalled wait) {
        return wait.detail() == WaitDetail.STANDARD_OUTPUT || wait.detail() == WaitDetail.STANDARD_ERROR;
    }

    @Override
    List<StallTime> claimed(List<StallTime> all) {
        return all.stream()
                .filter(time -> {
                    Activity.Stalled wait = time.activity();
                    return wait.cause().equals(CauseId.PIPE)
                            ? wait.detail() != null
                            : wait.cause().equals(CauseId.SOCKET) && isStandardStream(wait);
                })
                .toList();
    }

    @Override
    Phrase solution(StallTime worst) {
        WaitDetail detail = worst.activity().detail();
        if (detail == WaitDetail.STANDARD_OUTPUT) {
            return Template.FIX_STANDARD_OUTPUT.of();
        }
        return (detail == WaitDetail.STANDARD_ERROR ? Template.FIX_STANDARD_ERROR : Template.FIX_FULL_PIPE).of();
    }
}
