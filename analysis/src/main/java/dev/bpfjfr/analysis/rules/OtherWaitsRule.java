package dev.bpfjfr.analysis.rules;

import dev.bpfjfr.analysis.explain.Part;
import dev.bpfjfr.analysis.model.Activity;
import dev.bpfjfr.analysis.model.JavaStacks;
import dev.bpfjfr.analysis.model.StallTime;
import dev.bpfjfr.analysis.model.StallTotal;
import dev.bpfjfr.analysis.text.Phrases;
import dev.bpfjfr.analysis.text.Template;
import dev.bpfjfr.protocol.catalog.CauseId;
import dev.bpfjfr.protocol.catalog.StallCause;
import dev.bpfjfr.protocol.catalog.WaitDetail;
import dev.bpfjfr.protocol.catalog.WaitEvents;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reports the waiting that no other rule claims, so that their OK means that nothing was overlooked. */
public final class OtherWaitsRule extends StallRule {
    private static final Limit PER_REQUEST = SlowRequests.limit("OtherWaits", "in waits that no other rule judges", 25);

    /** A thread that reads a pipe or a device outside any request is most likely there to wait for it. */
    private static final Pattern READ =
            Pattern.compile("read|readv|ioctl|open|openat|semop|semtimedop|msgrcv|mq_timedreceive");

    private final List<StallRule> others = List.of(
            new CpuStarvationRule(),
            new CpuThrottlingRule(),
            new PageFaultRule(),
            new SlowDiskRule(),
            new MemoryReclaimRule(),
            new FullPipeRule(),
            new KernelLockRule());

    public OtherWaitsRule() {
        super("OtherWaits", "Waits That No Rule Claims", WaitEvents.SUMMARY.name(), Template.IN_UNCLAIMED_WAITS, 2000);
    }

    @Override
    public List<Limit> limits() {
        return Stream.concat(super.limits().stream(), Stream.of(PER_REQUEST)).toList();
    }

    @Override
    List<StallTime> claimed(List<StallTime> all) {
        Set<StallTime> taken = Collections.newSetFromMap(new IdentityHashMap<>());
        others.forEach(rule -> taken.addAll(rule.claimed(all)));
        return all.stream()
                .filter(time -> !taken.contains(time)
                        && time.cause() != StallCause.STOPPED
                        && !time.activity().cause().equals(CauseId.SOCKET)
                        && !READ.matcher(String.valueOf(time.activity().syscall()))
                                .matches())
                .toList();
    }

    /** A long wait's kernel stack can show a cause that the totals lack, such as memory.high or a network file system. */
    @Override
    List<StallTime> totals(Analysis analysis) {
        List<StallTime> totals = super.totals(analysis);
        long shownByStacks = nanos(analysis.stallTime(StallCause.RECLAIM))
                + nanos(new SlowDiskRule().stalls(analysis))
                - nanos(new SlowDiskRule().totals(analysis));
        return shownByStacks > nanos(totals) / 2 ? List.of() : totals;
    }

    @Override
    Verdict judge(Analysis analysis, Limit.Values limits) {
        Verdict verdict = super.judge(analysis, limits);
        SlowRequests.Share share = verdict.badness() < 0 ? null : unclaimedInRequests(analysis);
        double badness = SlowRequests.badness(share, analysis, PER_REQUEST, limits);
        if (share == null || badness <= verdict.badness()) {
            return verdict;
        }
        return Verdict.of(
                badness,
                List.of(SlowRequests.spent(share, analysis)),
                verdict.badness() > 0 ? verdict.summary() : List.of(),
                List.of(Template.FIX_UNCLAIMED.of()));
    }

    /** A pool's waits have a rule of their own, even those that time out. */
    private static SlowRequests.@Nullable Share unclaimedInRequests(Analysis analysis) {
        Set<@Nullable String> pools = new HashSet<>();
        analysis.contention()
                .forEach(site ->
                        pools.add(JavaStacks.innermostOutsideJdk(site.sample().stack())));
        return SlowRequests.share(
                analysis,
                (request, part) -> part.activity() instanceof Activity.Waiting
                        ? isUnexplainedWaitForThread(part)
                                && !pools.contains(JavaStacks.innermostOutsideJdk(part.stack()))
                        : isUnclaimed(part));
    }

    private static boolean isUnexplainedWaitForThread(Part part) {
        return part.cause().equals(CauseId.THREAD) && part.parts().isEmpty();
    }

    /** Inside a request, a wait for a pipe, a client or a selector is no wait for work. A sleep is taken to be meant. */
    private static boolean isUnclaimed(Part part) {
        if (!(part.activity() instanceof Activity.Stalled wait) || part.isEstimate()) {
            return false;
        }
        CauseId cause = wait.cause();
        return cause.equals(CauseId.UNKNOWN)
                || (cause.equals(CauseId.PIPE) && wait.detail() == null)
                || (wait.detail() == WaitDetail.NEXT_REQUEST && part.nanos() >= part.count() * SlowPeerRule.SLOW_NANOS);
    }

    @Override
    Blame blame(StallTotal<StallTime> all, List<StallTime> stalls, Analysis analysis) {
        StallTotal<StallTime> most =
                StallTotal.by(all.stalls(), StallTime::kind).get(0);
        return new Blame(
                List.of(Template.SHARE_WAS.of(
                        share(most.nanos(), all), Phrases.of(most.longest().activity()))),
                Template.FIX_UNCLAIMED.of());
    }

    @Override
    boolean isAbout(Part part, ExplainedRequests.Explained request) {
        return isUnclaimed(part) || (part.activity() instanceof Activity.Waiting && isUnexplainedWaitForThread(part));
    }
}
