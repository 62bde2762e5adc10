package dev.bpfjfr.analysis.rules;

import dev.bpfjfr.analysis.explain.Part;
import dev.bpfjfr.analysis.model.Activity;
import dev.bpfjfr.analysis.model.Stall;
import dev.bpfjfr.analysis.model.StallTime;
import dev.bpfjfr.analysis.model.StallTotal;
import dev.bpfjfr.analysis.text.Phrase;
import dev.bpfjfr.analysis.text.Template;
import dev.bpfjfr.protocol.catalog.CauseId;
import dev.bpfjfr.protocol.catalog.WaitDetail;
import dev.bpfjfr.protocol.catalog.WaitEvents;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Threads waited long for a peer on a socket. That a service waits for its database at all is no finding. */
public final class SlowPeerRule extends SubjectRule {
    static final long SLOW_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    /** Below this share of all the waiting for a peer, slow waits are what any busy machine has. */
    private static final double LEAST_SHARE = 0.05;

    private static final long NEVER_NOISE_NANOS = TimeUnit.MILLISECONDS.toNanos(400);

    private static final Limit PER_REQUEST = SlowRequests.limit("SlowPeer", "waiting for peers", 150);

    public SlowPeerRule() {
        super("SlowPeer", "Slow Peer", WaitEvents.SUMMARY.name(), Template.WAITING_FOR_SLOW_PEERS, 2000);
    }

    @Override
    List<StallTime> claimed(List<StallTime> all) {
        return all.stream().filter(time -> isForPeer(time.activity())).toList();
    }

    @Override
    public List<Limit> limits() {
        return Stream.concat(super.limits().stream(), Stream.of(PER_REQUEST)).toList();
    }

    @Override
    List<StallTime> stalls(Analysis analysis) {
        List<StallTime> slow = analysis.slowWaitsForPeers();
        Map<@Nullable String, Long> allWaiting = new HashMap<>();
        claimed(analysis.waitTime()).forEach(total -> allWaiting.merge(total.subject(), total.nanos(), Long::sum));
        return StallTotal.by(slow, time -> String.valueOf(time.subject())).stream()
                .filter(peer -> peer.nanos()
                                >= LEAST_SHARE
                                        * allWaiting.getOrDefault(peer.longest().subject(), 0L)
                        || (peer.longest() instanceof Stall stall && stall.nanos() >= NEVER_NOISE_NANOS))
                .flatMap(peer -> peer.stalls().stream())
                .toList();
    }

    @Override
    List<StallTime> totals(Analysis analysis) {
        return List.of();
    }

    @Override
    Verdict judge(Analysis analysis, Limit.Values limits) {
        Verdict verdict = super.judge(analysis, limits);
        if (verdict.badness() < 0) {
            return verdict;
        }
        // A selector waits on behalf of requests, and several quick answers can make one slow.
        SlowRequests.Share share = SlowRequests.shareOnAnyThread(analysis, SlowPeerRule::isWaitForPeer);
        double badness = SlowRequests.badness(share, analysis, PER_REQUEST, limits);
        if (share != null
                && badness >= (verdict.badness() < Verdict.NOTABLE ? Verdict.NOTABLE : Verdict.WARNING)
                && verdict.badness() < Verdict.WARNING) {
            return Verdict.of(
                    badness,
                    List.of(SlowRequests.spent(share, analysis)),
                    List.of(),
                    List.of(solution((Activity.Stalled) share.largest().activity())));
        }
        List<StallTime> totals = claimed(analysis.waitTime()).stream()
                .filter(total -> total.activity().detail() != WaitDetail.MORE_DATA)
                .toList();
        // The kernel's totals lack the waits of virtual threads for sockets.
        if (totals.isEmpty() || analysis.coverage().isSampled() || analysis.hasVirtualThreads()) {
            return verdict;
        }
        StallTotal<StallTime> all = StallTotal.of(totals);
        Phrase overall = Template.PEERS_TOTAL.of(all.nanos(), all.count(), all.nanos() / Math.max(1, all.count()));
        return verdict.badness() == 0
                ? new Verdict(0, List.of(overall, Template.FEW_SLOW_PEERS.of(SLOW_NANOS)), List.of(), List.of())
                : new Verdict(
                        verdict.badness(),
                        verdict.summary(),
                        Stream.concat(verdict.explanation().stream(), Stream.of(overall))
                                .toList(),
                        verdict.solution());
    }

    static boolean isSlowWaitForPeer(StallTime time) {
        return isForPeer(time.activity()) && time.nanos() >= SLOW_NANOS * Math.max(1, time.count());
    }

    private static boolean isWaitForPeer(Part part) {
        return part.activity() instanceof Activity.Stalled wait
                && isForPeer(wait)
                && wait.subject() != null
                && wait.detail() != WaitDetail.NEXT_REQUEST
                && !RoundTripsRule.isManyQuickAnswers(part);
    }

    private static boolean isForPeer(Activity.Stalled wait) {
        return wait.cause().equals(CauseId.SOCKET) && !NagleRule.isNagle(wait) && !FullPipeRule.isStandardStream(wait);
    }

    @Override
    Template shareTemplate() {
        return Template.SHARE_FOR;
    }

    @Override
    Phrase solution(StallTime worst) {
        return solution(worst.activity());
    }

    private static Phrase solution(Activity.Stalled worst) {
        Template byDetail = worst.detail() == null
                ? null
                : Map.of(
                                WaitDetail.CONNECT, Template.FIX_SLOW_CONNECT,
                                WaitDetail.CONNECT_RETRIED, Template.FIX_LOST_SYN,
                                WaitDetail.FULL_WINDOW, Template.FIX_FULL_WINDOW,
                                WaitDetail.FULL_BUFFER, Template.FIX_FULL_SEND_BUFFER,
                                WaitDetail.RETRANSMIT, Template.FIX_DROPS)
                        .get(worst.detail());
        return (byDetail != null ? byDetail : worst.timedOut() ? Template.FIX_TIMEOUTS : Template.FIX_SLOW_PEER).of();
    }

    @Override
    boolean isAbout(Part part, ExplainedRequests.Explained request) {
        return isWaitForPeer(part);
    }
}
