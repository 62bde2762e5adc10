package dev.bpfjfr.analysis.rules;

import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.explain.Breakdown;
import dev.bpfjfr.analysis.explain.Explainer;
import dev.bpfjfr.analysis.explain.Occurrence;
import dev.bpfjfr.analysis.explain.Part;
import dev.bpfjfr.analysis.explain.Wakers;
import dev.bpfjfr.analysis.model.Activity;
import dev.bpfjfr.analysis.model.JavaStacks;
import dev.bpfjfr.analysis.model.JvmWait;
import dev.bpfjfr.analysis.model.RecordingModel;
import dev.bpfjfr.analysis.model.ThreadIntervals.Wait;
import dev.bpfjfr.protocol.catalog.CauseId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The JVM's long waits for one lock or pool, at one place in the code.
 *
 * @param sample the longest of them, added up and followed into the holders
 */
record Contention(long nanos, long count, long longestNanos, Part sample, boolean isPool) {
    private static final int SAMPLED_WAITS = 40;
    private static final int MOST_SITES = 20;
    private static final int MOST_TESTED_WAITS = 200;

    private record Site(
            JvmWait kind,
            CauseId cause,
            @Nullable String subject,
            @Nullable String frame) {}

    private record Waiter(RecordedThread thread, Wait event) {}

    /** Two rules ask, and the result refers to no model. */
    private static final Map<RecordingModel, List<Contention>> FOUND = new WeakHashMap<>();

    /** Most time first. */
    static synchronized List<Contention> in(RecordingModel model) {
        return FOUND.computeIfAbsent(model, Contention::find);
    }

    private static List<Contention> find(RecordingModel model) {
        Map<Site, List<Waiter>> sites = new HashMap<>();
        Map<@Nullable String, Optional<String>> frames = new HashMap<>();
        model.threads().waits().forEach((thread, waits) -> {
            for (Wait wait : thread.belongsToAgent() ? List.<Wait>of() : waits) {
                Activity.Waiting activity = wait.activity();
                String frame = frames.computeIfAbsent(
                                wait.stack(), stack -> Optional.ofNullable(JavaStacks.innermostOutsideJdk(stack)))
                        .orElse(null);
                boolean forLock = activity.cause().equals(CauseId.LOCK) && activity.subject() != null;
                // The JDK's own pools wait for work with no other code on their stacks.
                boolean mayBePool =
                        activity.cause().equals(CauseId.THREAD) && frame != null && !JavaStacks.isInJdk(frame);
                // JFR's own threads wait for its lock while a chunk is written, which holds up no work.
                boolean isJfrs = String.valueOf(frame).startsWith("jdk.jfr.");
                // Without BPF, only the stack shows that the holder is waiting for work too.
                if ((forLock || mayBePool)
                        && !isJfrs
                        && !(model.coverage().isSampled(wait) && JavaStacks.fetchesWork(wait.stack()))) {
                    sites.computeIfAbsent(
                                    new Site(activity.kind(), activity.cause(), activity.subject(), frame),
                                    first -> new ArrayList<>())
                            .add(new Waiter(thread, wait));
                }
            }
        });
        Explainer explainer = new Explainer(model);
        return sites.values().stream()
                .filter(waiters -> waiters.get(0).event.isForExclusiveLock() || isForPool(waiters, model))
                .sorted(Comparator.comparingLong(waiters -> -nanos(waiters)))
                .limit(MOST_SITES)
                .map(waiters -> of(waiters, explainer))
                .filter(Objects::nonNull)
                .toList();
    }

    private static long nanos(List<Waiter> waiters) {
        return waiters.stream().mapToLong(waiter -> waiter.event.nanos()).sum();
    }

    /**
     * Threads that share a pool wait for each other, and on one object. A producer never waits where its consumers do, and
     * each future is a new object. Consumers pass a signal on at times, so one wait proves nothing.
     */
    private static boolean isForPool(List<Waiter> waiters, RecordingModel model) {
        if (waiters.stream()
                        .mapToLong(waiter -> waiter.event.address())
                        .distinct()
                        .count()
                > (waiters.size() + 1) / 2) {
            return false;
        }
        Set<RecordedThread> users = waiters.stream().map(Waiter::thread).collect(Collectors.toSet());
        Wakers wakers = new Wakers(model);
        long forUsers = 0;
        long forOthers = 0;
        for (int i = 0; i < waiters.size(); i += 1 + waiters.size() / MOST_TESTED_WAITS) {
            Waiter waiter = waiters.get(i);
            boolean inRequest = model.requests().overlap(waiter.thread, waiter.event);
            for (Wakers.Turn turn : wakers.turns(waiter.thread, waiter.event)) {
                if (users.contains(turn.thread())
                        || (inRequest && model.requests().areServedByBoth(waiter.thread, turn.thread()))) {
                    forUsers += turn.nanos();
                } else {
                    forOthers += turn.nanos();
                }
            }
        }
        return forUsers > 2 * forOthers;
    }

    /** Null if the holders were themselves waiting for work, as idle threads that take turns are. */
    private static @Nullable Contention of(List<Waiter> waiters, Explainer explainer) {
        List<Waiter> longest = waiters.stream()
                .sorted(Comparator.comparing(
                                (Waiter waiter) -> waiter.event.activity().timedOut())
                        .thenComparingLong(waiter -> -waiter.event.nanos())
                        .thenComparingLong(waiter -> waiter.event.start()))
                .limit(SAMPLED_WAITS)
                .toList();
        Part sample = Breakdown.sum(longest.stream()
                        .map(waiter -> explainer.explain(Occurrence.of(waiter.thread, waiter.event)))
                        .toList())
                .stream()
                .filter(part -> part.activity() instanceof Activity.Waiting)
                .findFirst()
                .orElse(null);
        boolean isPool = !waiters.get(0).event.isForExclusiveLock();
        if (sample == null) {
            return null;
        }
        long idle = sample.parts().stream()
                .filter(part -> isWaitForWork(part, isPool))
                .mapToLong(Part::nanos)
                .sum();
        long known = isPool ? sample.parts().stream().mapToLong(Part::nanos).sum() : sample.nanos();
        long longestNanos =
                waiters.stream().mapToLong(waiter -> waiter.event.nanos()).max().orElseThrow();
        return 2 * idle > known ? null : new Contention(nanos(waiters), waiters.size(), longestNanos, sample, isPool);
    }

    private static boolean isWaitForWork(Part part, boolean isPool) {
        if (part.cause().equals(CauseId.THREAD)) {
            return isPool;
        }
        return part.activity() instanceof Activity.Stalled wait
                && wait.idle()
                && !wait.cause().equals(CauseId.SLEEP);
    }
}
