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

    private record Site(
            JvmWait kind,
            CauseId cause,
            @Nullable String subject,
            @Nullable String frame) {}

    private record Waiter(RecordedThread thread, Wait event) {}

    /** Most time first. */
    static List<Contention> in(RecordingModel model) {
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
                if (forLock || mayBePool) {
                    sites.computeIfAbsent(
                                    new Site(activity.kind(), activity.cause(), activity.subject(), frame),
                                    first -> new ArrayList<>())
                            .add(new Waiter(thread, wait));
                }
            }
        });
        Explainer explainer = new Explainer(model);
        return sites.values().stream()
                .map(waiters -> contended(waiters, model))
                .filter(waiters -> !waiters.isEmpty())
                .sorted(Comparator.comparingLong(waiters -> -nanos(waiters)))
                .limit(MOST_SITES)
                .map(waiters -> of(waiters, explainer))
                .filter(Objects::nonNull)
                .toList();
    }

    private static long nanos(List<Waiter> waiters) {
        return waiters.stream().mapToLong(waiter -> waiter.event.nanos()).sum();
    }

    /** Whether only a holder can end the wait. A semaphore or a condition may as well be signalled by a producer. */
    private static boolean isExclusive(Wait wait) {
        return wait.activity().cause().equals(CauseId.LOCK)
                && !String.valueOf(wait.activity().subject()).contains("Semaphore");
    }

    /**
     * Threads that share a pool wake each other, while a producer wakes consumers and never waits where they do. A wait
     * inside a request is for a pool too, if the waker serves requests as well.
     */
    private static List<Waiter> contended(List<Waiter> waiters, RecordingModel model) {
        if (isExclusive(waiters.get(0).event)) {
            return waiters;
        }
        Set<RecordedThread> peers = waiters.stream().map(Waiter::thread).collect(Collectors.toSet());
        Wakers wakers = new Wakers(model);
        return waiters.stream()
                .filter(waiter -> wakers.of(waiter.thread, waiter.event).stream()
                        .anyMatch(waker -> peers.contains(waker)
                                || (model.requests().has(waker)
                                        && !model.requests()
                                                .during(waiter.thread, waiter.event)
                                                .isEmpty())))
                .toList();
    }

    /** Null if the holders were themselves waiting for work, as idle threads that take turns are. */
    private static @Nullable Contention of(List<Waiter> waiters, Explainer explainer) {
        List<Waiter> longest = waiters.stream()
                .sorted(Comparator.comparingLong((Waiter waiter) -> -waiter.event.nanos())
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
        boolean isPool = !isExclusive(waiters.get(0).event);
        if (sample == null) {
            return null;
        }
        long idle = sample.parts().stream()
                .filter(part -> isWaitForWork(part, isPool))
                .mapToLong(Part::nanos)
                .sum();
        return 2 * idle > sample.nanos()
                ? null
                : new Contention(
                        nanos(waiters), waiters.size(), longest.get(0).event.nanos(), sample, isPool);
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
