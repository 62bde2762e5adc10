package dev.bpfjfr.analysis.rules;

import dev.bpfjfr.analysis.model.RecordingModel;
import dev.bpfjfr.analysis.text.Template;
import dev.bpfjfr.protocol.catalog.CauseId;
import java.util.List;

/** Requests waited for a thread of the server's, or their tasks for one of an executor's. */
public final class QueuedRequestsRule extends Rule {
    private static final Limit PER_REQUEST =
            SlowRequests.limit("QueuedRequests", "in a server's or an executor's queue", 50);

    public QueuedRequestsRule() {
        super("QueuedRequests", "Queued Requests", Topic.STALLS);
    }

    @Override
    public List<Limit> limits() {
        return List.of(PER_REQUEST);
    }

    @Override
    boolean needsBpf() {
        return false;
    }

    @Override
    Verdict judge(RecordingModel model, Limit.Values limits) {
        if (model.requestTotals().count() == 0) {
            return Verdict.notApplicable(Template.NO_SERVER.of());
        }
        SlowRequests.Share share = SlowRequests.shareOnAnyThread(
                model,
                part -> part.cause().equals(CauseId.ACCEPT_QUEUE)
                        || part.cause().equals(CauseId.EXECUTOR_QUEUE));
        if (share == null) {
            return Verdict.fine(Template.NO_QUEUEING.of());
        }
        boolean inServer = share.largest().cause().equals(CauseId.ACCEPT_QUEUE);
        return Verdict.of(
                SlowRequests.badness(share, model, PER_REQUEST, limits),
                List.of(SlowRequests.spent(share, model)),
                List.of(),
                List.of((inServer ? Template.FIX_SERVER_QUEUE : Template.FIX_EXECUTOR_QUEUE).of()));
    }
}
