package dev.bpfjfr.analysis.rules;

import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.explain.Breakdown;
import dev.bpfjfr.analysis.explain.Explainer;
import dev.bpfjfr.analysis.explain.Occurrence;
import dev.bpfjfr.analysis.explain.Part;
import dev.bpfjfr.analysis.explain.Wakers;
import dev.bpfjfr.analysis.model.Activity;
import dev.bpfjfr.analysis.model.InnermostFrames;
import dev.bpfjfr.analysis.model.JavaStacks;
import dev.bpfjfr.analysis.model.JvmWait;
import dev.bpfjfr.analysis.model.Largest;
import dev.bpfjfr.analysis.model.RecordingModel;
import dev.bpfjfr.analysis.model.ThreadIntervals.Wait;
import dev.bpfjfr.protocol.catalog.CauseId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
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

    /** The waits at one site, over all segments so far. */
    private static final class Waits {
        final boolean isExclusive;
        final Largest<Breakdown> longest = new Largest<>(SAMPLED_WAITS);
        long nanos;
        long count;
        long longestNanos;
        long objects;
        long forUsers;
        long forOthers;

        Waits(boolean isExclusive) {
            this.isExclusive = isExclusive;
        }

        void add(List<Waiter> waiters, RecordingModel model, Wakers wakers) {
            for (Waiter waiter : waiters) {
                nanos += waiter.event.nanos();
                longestNanos = Math.max(longestNanos, waiter.event.nanos());
            }
            count += waiters.size();
            long addresses = waiters.stream()
                    .mapToLong(waiter -> waiter.event.address())
                    .distinct()
                    .count();
            objects += addresses;
            if (!isExclusive && addresses <= (waiters.size() + 1) / 2) {
                addWakers(waiters, model, wakers);
            }
        }

        private void addWakers(List<Waiter> waiters, RecordingModel model, Wakers wakers) {
            Set<RecordedThread> users = waiters.stream().map(Waiter::thread).collect(Collectors.toSet());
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
        }

        /**
         * Threads that share a pool wait for each other, and on one object. A producer never waits where its consumers do, and
         * each future is a new object. Consumers pass a signal on at times, so one wait proves nothing.
         */
        boolean isForLockOrPool() {
            return isExclusive || (objects <= (count + 1) / 2 && forUsers > 2 * forOthers);
        }

        void explainLongest(List<Waiter> waiters, Explainer explainer) {
            for (Waiter waiter : waiters.stream()
                    .sorted(Comparator.comparingLong((Waiter each) -> -rank(each.event))
                            .thenComparingLong(each -> each.event.start()))
                    .toList()) {
                if (longest.admits(rank(waiter.event))) {
                    longest.add(rank(waiter.event), explainer.explain(Occurrence.of(waiter.thread, waiter.event)));
                }
            }
        }

        /** A wait that timed out leads to no holder, so those come last. */
        private static long rank(Wait wait) {
            return wait.activity().timedOut() ? Long.MIN_VALUE / 2 + wait.nanos() : wait.nanos();
        }

        /** Null if the holders were themselves waiting for work, as idle threads that take turns are. */
        @Nullable
        Contention asContention() {
            Part sample = Breakdown.sum(longest.all()).stream()
                    .filter(part -> part.activity() instanceof Activity.Waiting)
                    .findFirst()
                    .orElse(null);
            if (sample == null) {
                return null;
            }
            long idle = sample.parts().stream()
                    .filter(part -> isWaitForWork(part, !isExclusive))
                    .mapToLong(Part::nanos)
                    .sum();
            long known = isExclusive
                    ? sample.nanos()
                    : sample.parts().stream().mapToLong(Part::nanos).sum();
            return 2 * idle > known ? null : new Contention(nanos, count, longestNanos, sample, !isExclusive);
        }
    }

    /** Is given a recording's segments one by one. */
    static final class Finder {
        private final Map<Site, Waits> sites = new HashMap<>();

        void add(RecordingModel model, Explainer explainer) {
            Map<Site, List<Waiter>> found = waitersIn(model);
            Wakers wakers = new Wakers(model);
            found.forEach((site, waiters) -> sites.computeIfAbsent(
                            site, first -> new Waits(waiters.get(0).event.isForExclusiveLock()))
                    .add(waiters, model, wakers));
            worst().forEach(site ->
                    site.getValue().explainLongest(found.getOrDefault(site.getKey(), List.of()), explainer));
        }

        private Stream<Map.Entry<Site, Waits>> worst() {
            return sites.entrySet().stream()
                    .filter(site -> site.getValue().isForLockOrPool())
                    .sorted(Comparator.comparingLong(site -> -site.getValue().nanos))
                    .limit(MOST_SITES);
        }

        /** Most time first. */
        List<Contention> found() {
            return worst().map(site -> site.getValue().asContention())
                    .filter(Objects::nonNull)
                    .toList();
        }
    }

    private static Map<Site, List<Waiter>> waitersIn(RecordingModel model) {
        Map<Site, List<Waiter>> sites = new HashMap<>();
        InnermostFrames frames = new InnermostFrames();
        Map<@Nullable String, Boolean> fetchesWork = new HashMap<>();
        model.threads().waits().forEach((thread, waits) -> {
            for (Wait wait : thread.belongsToAgent() ? List.<Wait>of() : waits) {
                Activity.Waiting activity = wait.activity();
                String frame = frames.of(wait.stack());
                boolean forLock = activity.cause().equals(CauseId.LOCK) && activity.subject() != null;
                // The JDK's own pools wait for work with no other code on their stacks.
                boolean mayBePool =
                        activity.cause().equals(CauseId.THREAD) && frame != null && !JavaStacks.isInJdk(frame);
                // JFR's own threads wait for its lock while a chunk is written, which holds up no work.
                boolean isJfrs = String.valueOf(frame).startsWith("jdk.jfr.");

                if ((forLock || mayBePool)
                        && model.owns(wait)
                        && !isJfrs
                        && !fetchesWork.computeIfAbsent(wait.stack(), JavaStacks::fetchesWork)) {
                    sites.computeIfAbsent(
                                    new Site(activity.kind(), activity.cause(), activity.subject(), frame),
                                    first -> new ArrayList<>())
                            .add(new Waiter(thread, wait));
                }
            }
        });
        return sites;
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
