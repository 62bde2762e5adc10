package dev.bpfjfr.analysis.rules;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.analysis.explain.Part;
import dev.bpfjfr.analysis.explain.PartPhrases;
import dev.bpfjfr.analysis.model.Activity;
import dev.bpfjfr.analysis.model.JvmWait;
import dev.bpfjfr.analysis.text.Phrase;
import dev.bpfjfr.analysis.text.Phrases;
import dev.bpfjfr.analysis.text.Template;
import dev.bpfjfr.protocol.catalog.CauseId;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Threads waited for a lock or a pool. The remedy depends on what its holders were doing. */
public final class ContendedLockRule extends Rule {
    private static final Limit PER_SECOND = Limit.millis(
            "ContendedLock.perSecond",
            "Waiting time per second",
            "Warn when all threads together wait for locks and pools this long in each second. Inform at a fifth of it",
            100);
    private static final Limit LONGEST = Limit.millis(
            "ContendedLock.longest",
            "Longest wait",
            "Warn when one wait lasts this long. Inform at a fifth of it",
            1000);
    private static final Limit PER_REQUEST = SlowRequests.limit("ContendedLock", "in short waits for each other", 25);

    public ContendedLockRule() {
        super("ContendedLock", "Contended Locks and Pools", Topic.REQUESTS);
    }

    @Override
    public List<Limit> limits() {
        return List.of(PER_SECOND, LONGEST, PER_REQUEST);
    }

    @Override
    boolean needsBpf() {
        return false;
    }

    @Override
    Verdict judge(Analysis analysis, Limit.Values limits) {
        Verdict ofLong = judgeLongWaits(analysis, limits);
        // The JVM records no wait under its threshold. In a request, one that another request's thread ends is
        // contention.
        SlowRequests.Share share = SlowRequests.share(analysis, ContendedLockRule::isShortLockWait);
        double badness = SlowRequests.badness(share, analysis, PER_REQUEST, limits);
        if (share == null || badness <= Math.max(Verdict.NOTABLE, ofLong.badness())) {
            return ofLong;
        }
        Phrase total = Template.IN_SLOW_REQUESTS.of(
                share.requests(),
                SlowRequests.of(analysis).size(),
                share.nanos() / share.requests(),
                Template.IN_SHORT_WAITS_FOR_EACH_OTHER.of());
        return verdict(badness, List.of(total), share.largest(), false, analysis);
    }

    private static boolean isShortLockWait(ExplainedRequests.Explained request, Part part) {
        return part.activity() instanceof Activity.Stalled
                && part.cause().equals(CauseId.THREAD)
                && request.waitedForPeer(part);
    }

    private static Verdict judgeLongWaits(Analysis analysis, Limit.Values limits) {
        List<Contention> all = analysis.contention();
        if (all.isEmpty()) {
            String type = JvmWait.MONITOR_ENTER.type();
            return analysis.coverage().isDisabled(type)
                    ? Verdict.notApplicable(Template.TYPE_DISABLED.of(type))
                    : Verdict.fine(Template.NO_CONTENTION.of());
        }
        long nanos = all.stream().mapToLong(Contention::nanos).sum();
        long longest = all.stream().mapToLong(Contention::longestNanos).max().orElseThrow();
        Contention worst = all.get(0);
        Phrase site = SlowRequests.located(Phrases.of(worst.sample().activity()), worst.sample(), analysis, null);
        return verdict(
                Math.max(
                        1e9 * nanos / analysis.coverage().duration() / PER_SECOND.in(limits),
                        longest / LONGEST.in(limits)),
                List.of(
                        Template.WAIT_TOTAL.of(
                                Template.WAITING_FOR_LOCKS.of(),
                                StallRule.rate(nanos, analysis),
                                all.stream().mapToLong(Contention::count).sum()),
                        Template.SHARE_WAS.of((double) worst.nanos() / nanos, site)),
                worst.sample(),
                worst.isPool(),
                analysis);
    }

    private static Verdict verdict(double badness, List<Phrase> totals, Part wait, boolean isPool, Analysis analysis) {
        Part.Awaited holder = wait.awaited();
        if (holder == null
                || wait.parts().isEmpty()
                || wait.parts().get(0).nanos() < PartPhrases.MAIN_SHARE * wait.nanos()) {
            return Verdict.of(
                    badness,
                    totals,
                    List.of(Template.HOLDER_UNKNOWN.of()),
                    List.of((isPool ? Template.FIX_POOL : Template.FIX_LOCK_WORK).of()));
        }
        List<Phrase> summary = new ArrayList<>(totals);
        Part cause = wait.parts().get(0);
        summary.add((holder.alone() ? Template.HOLDER_WAS : Template.HOLDERS_WERE)
                .of(holder.thread().name(), doing(cause, analysis), (double) cause.nanos() / wait.nanos()));
        List<Phrase> explanation = new ArrayList<>();
        while (cause.awaited() != null
                && !cause.parts().isEmpty()
                && 2 * cause.parts().get(0).nanos() > cause.nanos()) {
            String awaited = requireNonNull(cause.awaited()).thread().name();
            cause = cause.parts().get(0);
            explanation.add(Template.IN_TURN.of(awaited, doing(cause, analysis)));
        }
        return Verdict.of(
                badness, summary, explanation, List.of((isPool ? Template.FIX_POOL : solution(cause.cause())).of()));
    }

    private static Phrase doing(Part part, Analysis analysis) {
        return SlowRequests.located(Phrases.of(part.activity()), part, analysis, null);
    }

    private static Template solution(CauseId cause) {
        if (Set.of(CauseId.FILE, CauseId.SOCKET, CauseId.PIPE, CauseId.KERNEL_LOCK, CauseId.PAGE_FAULT)
                .contains(cause)) {
            return Template.FIX_LOCK_IO;
        } else if (Set.of(CauseId.SLEEP, CauseId.THREAD, CauseId.LOCK).contains(cause)) {
            return Template.FIX_LOCK_WAITS;
        }
        return cause.equals(CauseId.CPU) || cause.equals(CauseId.UNKNOWN)
                ? Template.FIX_LOCK_WORK
                : Template.FIX_LOCK_HELD_UP;
    }

    @Override
    boolean isAbout(Part part, ExplainedRequests.Explained request) {
        return part.cause().equals(CauseId.LOCK)
                || (part.cause().equals(CauseId.THREAD) && request.waitedForPeer(part));
    }
}
