package dev.bpfjfr.analysis.rules;

import dev.bpfjfr.analysis.model.RecordingModel;
import dev.bpfjfr.analysis.model.Stall;
import dev.bpfjfr.analysis.model.StallTime;
import dev.bpfjfr.analysis.model.StallTotal;
import dev.bpfjfr.analysis.text.Phrase;
import dev.bpfjfr.analysis.text.Template;
import dev.bpfjfr.protocol.catalog.CauseId;
import dev.bpfjfr.protocol.catalog.WaitDetail;
import dev.bpfjfr.protocol.catalog.WaitEvents;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Threads waited long for a peer on a socket. That a service waits for its database at all is no finding. */
public final class SlowPeerRule extends SubjectRule {
    static final long SLOW_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    /** Below this share of all the waiting for peers, slow waits are what any busy machine has. */
    private static final double LEAST_SHARE = 0.05;

    public SlowPeerRule() {
        super("SlowPeer", "Slow Peer", WaitEvents.SUMMARY.name(), Template.WAITING_FOR_SLOW_PEERS, 2000);
    }

    @Override
    List<StallTime> claimed(List<StallTime> all) {
        return all.stream()
                .filter(time -> time.activity().cause().equals(CauseId.SOCKET)
                        && !NagleRule.isNagle(time.activity())
                        && !FullPipeRule.isStandardStream(time.activity()))
                .toList();
    }

    /** A thread that reads what others have asked for, or what nobody has, holds up no work of its own. */
    @Override
    List<StallTime> stalls(RecordingModel model) {
        return super.stalls(model).stream()
                .filter(time -> time.nanos() >= SLOW_NANOS * Math.max(1, time.count()))
                .filter(time -> time.activity().detail() != WaitDetail.UNSOLICITED
                        || (time instanceof Stall stall
                                && !model.requests()
                                        .during(stall.thread(), stall)
                                        .isEmpty()))
                .toList();
    }

    @Override
    List<StallTime> totals(RecordingModel model) {
        return List.of();
    }

    @Override
    Verdict judge(RecordingModel model, Limit.Values limits) {
        Verdict verdict = super.judge(model, limits);
        List<StallTime> totals = claimed(model.waitTime()).stream()
                .filter(total -> total.activity().detail() != WaitDetail.UNSOLICITED)
                .toList();
        if (totals.isEmpty() || verdict.badness() < 0) {
            return verdict;
        }
        StallTotal<StallTime> all = StallTotal.of(totals);
        List<StallTime> slow = stalls(model);
        Phrase overall = Template.PEERS_TOTAL.of(all.nanos(), all.count(), all.nanos() / Math.max(1, all.count()));
        boolean isNoise = nanos(slow) < LEAST_SHARE * all.nanos() && ofLongest(slow, limits) < Verdict.NOTABLE;
        return isNoise
                ? new Verdict(0, List.of(overall, Template.FEW_SLOW_PEERS.of(SLOW_NANOS)), List.of(), List.of())
                : new Verdict(
                        verdict.badness(),
                        verdict.summary(),
                        Stream.concat(verdict.explanation().stream(), Stream.of(overall))
                                .toList(),
                        verdict.solution());
    }

    @Override
    Template shareTemplate() {
        return Template.SHARE_FOR;
    }

    @Override
    Phrase solution(StallTime worst) {
        Template byDetail = worst.activity().detail() == null
                ? null
                : Map.of(
                                WaitDetail.CONNECT, Template.FIX_SLOW_CONNECT,
                                WaitDetail.CONNECT_RETRIED, Template.FIX_LOST_SYN,
                                WaitDetail.FULL_WINDOW, Template.FIX_FULL_WINDOW,
                                WaitDetail.FULL_BUFFER, Template.FIX_FULL_SEND_BUFFER,
                                WaitDetail.RETRANSMIT, Template.FIX_DROPS)
                        .get(worst.activity().detail());
        return (byDetail != null
                        ? byDetail
                        : worst.activity().timedOut() ? Template.FIX_TIMEOUTS : Template.FIX_SLOW_PEER)
                .of();
    }
}
