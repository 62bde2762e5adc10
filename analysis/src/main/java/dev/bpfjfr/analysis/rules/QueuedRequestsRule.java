package dev.bpfjfr.analysis.rules;

import dev.bpfjfr.analysis.explain.Part;
import dev.bpfjfr.analysis.text.Template;
import dev.bpfjfr.protocol.catalog.CauseId;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Requests waited for a thread of the server's, or their tasks for one of an executor's. */
public final class QueuedRequestsRule extends Rule {
    private static final Limit PER_REQUEST =
            SlowRequests.limit("QueuedRequests", "in a server's or an executor's queue", 50);

    public QueuedRequestsRule() {
        super("QueuedRequests", "Queued Requests", Topic.REQUESTS);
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
    Verdict judge(Analysis analysis, Limit.Values limits) {
        if (!analysis.summary().requestTotals().hasServer()) {
            return Verdict.notApplicable(Template.NO_SERVER.of());
        }
        // Each queue has its own remedy, so the worse one is judged alone.
        SlowRequests.Share share = Stream.of(CauseId.ACCEPT_QUEUE, CauseId.EXECUTOR_QUEUE)
                .map(queue -> SlowRequests.shareOnAnyThread(
                        analysis, part -> part.cause().equals(queue)))
                .filter(Objects::nonNull)
                .max(Comparator.comparingLong(SlowRequests.Share::nanos))
                .orElse(null);
        if (share == null) {
            return Verdict.fine(Template.NO_QUEUEING.of());
        }
        boolean inServer = share.largest().cause().equals(CauseId.ACCEPT_QUEUE);
        return Verdict.of(
                SlowRequests.badness(share, analysis, PER_REQUEST, limits),
                List.of(SlowRequests.spent(share, analysis)),
                List.of(),
                List.of((inServer ? Template.FIX_SERVER_QUEUE : Template.FIX_EXECUTOR_QUEUE).of()));
    }

    @Override
    boolean isAbout(Part part, ExplainedRequests.Explained request) {
        return part.cause().equals(CauseId.ACCEPT_QUEUE) || part.cause().equals(CauseId.EXECUTOR_QUEUE);
    }
}
