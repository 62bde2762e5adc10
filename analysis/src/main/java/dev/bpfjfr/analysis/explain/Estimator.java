package dev.bpfjfr.analysis.explain;

import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.analysis.interval.IntervalSet;
import dev.bpfjfr.analysis.model.RecordingModel;
import dev.bpfjfr.analysis.model.ThreadIntervals;
import dev.bpfjfr.analysis.model.VirtualThreads;
import dev.bpfjfr.analysis.model.WaitTotals;
import dev.bpfjfr.protocol.catalog.WaitTotal;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;

/**
 * Splits the time of a window that no single wait covers, by the thread's totals in the periods around it. Only waits that
 * were too short to be listed are shared out. Work is taken to fall inside the thread's requests, and waits for work
 * outside them, as far as there is room.
 */
final class Estimator {
    /**
     * @param waits all of them estimated
     * @param uncertainNanos how much of the CPU time may have been such waits instead
     * @param unknownNanos the time for which the thread has no totals
     */
    record Estimate(List<WaitTotal> waits, long onCpuNanos, long uncertainNanos, long unknownNanos) {}

    /**
     * What a period leaves to be shared out.
     *
     * @param inRequests how much of that lies inside requests
     */
    private record Pool(Remainder remainder, long inRequests) {}

    private final RecordingModel model;
    private final IdentityHashMap<WaitTotals.Period, Pool> pools = new IdentityHashMap<>();

    Estimator(RecordingModel model) {
        this.model = model;
    }

    Estimate estimate(RecordedThread thread, Interval window, IntervalSet uncovered) {
        if (model.coverage().isSampled(window)) {
            return ofSamples(thread, window, uncovered);
        } else if (model.virtualThreads().has(thread)) {
            // It has no totals. While it was mounted and its carrier had no listed wait, it ran.
            long mounted = model.virtualThreads().mounts(thread, window).stream()
                    .mapToLong(uncovered::nanosWithin)
                    .sum();
            long ran = Math.min(uncovered.nanos(), mounted);
            return new Estimate(List.of(), ran, ran, uncovered.nanos() - ran);
        }
        List<WaitTotal> waits = new ArrayList<>();
        long known = 0;
        long uncertain = 0;
        long reached = window.start();
        for (WaitTotals.Period period : model.waitTotals().periods(thread, window)) {
            long nanos = uncovered.nanosWithin(period);
            if (nanos > 0) {
                uncertain += share(pools.computeIfAbsent(period, first -> pool(thread, period)), nanos, waits);
            }
            known += nanos;
            reached = period.end();
        }
        // A period without a wait has no event, so after its last the thread ran, up to a wait that has not ended.
        Interval rest = new Interval.Span(reached, window.end());
        boolean isLast = reached >= model.waitTotals().end(thread);
        List<ThreadIntervals.Period> followed = model.threads().periods(thread, rest);
        if (isLast && followed.stream().anyMatch(period -> period.end() >= window.end())) {
            long ran = followed.stream()
                    .mapToLong(ThreadIntervals.Period::onCpuNanos)
                    .sum();
            known += Math.min(ran, uncovered.nanosWithin(rest));
        }
        return new Estimate(waits, known - Remainder.nanos(waits), uncertain, uncovered.nanos() - known);
    }

    /** Without BPF there are totals only while a thread was being sampled. A virtual thread has those of its carriers. */
    private Estimate ofSamples(RecordedThread thread, Interval window, IntervalSet uncovered) {
        List<WaitTotals.Period> periods = new ArrayList<>(model.waitTotals().periods(thread, window));
        for (VirtualThreads.Mount mount : model.virtualThreads().mounts(thread, window)) {
            model.waitTotals().periods(mount.carrier(), mount.clippedTo(window)).stream()
                    .filter(period -> mount.contains(period.middle()) && !periods.contains(period))
                    .forEach(periods::add);
        }
        List<WaitTotal> waits = new ArrayList<>();
        IntervalSet unknown = new IntervalSet(window);
        long known = 0;
        for (WaitTotals.Period period : periods) {
            long nanos = unknown.take(period).stream()
                    .mapToLong(uncovered::nanosWithin)
                    .sum();
            if (nanos > 0) {
                share(pools.computeIfAbsent(period, first -> pool(thread, period)), nanos, waits);
            }
            known += nanos;
        }
        long onCpu = known - Remainder.nanos(waits);
        return new Estimate(waits, onCpu, onCpu, uncovered.nanos() - known);
    }

    private Pool pool(RecordedThread thread, WaitTotals.Period period) {
        Placement placement = new Placement(model, thread, period, null);
        return new Pool(
                Remainder.of(placement, period, period.totals()),
                model.requests().during(thread, period).stream()
                        .mapToLong(placement.uncovered::nanosWithin)
                        .sum());
    }

    /** Adds the waits that fall to so much time, and returns how much of the rest is uncertain. */
    private static long share(Pool pool, long nanos, List<WaitTotal> shared) {
        List<WaitTotal> waits = pool.remainder.waits();
        long all = Remainder.nanos(waits);
        long idle = Remainder.nanos(
                waits.stream().filter(total -> total.kind().idle()).toList());
        long busy = pool.remainder.onCpuNanos() + all - idle;
        double busyShare = Math.min(1, (double) busy / Math.max(pool.inRequests, nanos));
        for (WaitTotal total : waits) {
            double part =
                    nanos * (total.kind().idle() ? (1 - busyShare) / Math.max(1, idle) : busyShare / Math.max(1, busy));
            double fraction = Math.min(1, part);
            shared.add(total.scaled(fraction));
        }
        return (long) ((double) nanos * all / Math.max(1, busy + idle));
    }
}
