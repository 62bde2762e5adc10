package dev.bpfjfr.analysis.explain;

import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.analysis.model.ListedWaits;
import dev.bpfjfr.analysis.model.Stall;
import dev.bpfjfr.protocol.catalog.CauseId;
import dev.bpfjfr.protocol.catalog.WaitKind;
import dev.bpfjfr.protocol.catalog.WaitTotal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * What the totals of waits say of the time that no single wait covers.
 *
 * @param waits those that were too short to be placed
 * @param fromEnclosing how much of those lay inside system calls that are placed, which must give that time up
 */
record Remainder(List<WaitTotal> waits, long onCpuNanos, long fromEnclosing) {
    /** Subtracts what is placed from the totals of exactly that window. */
    static Remainder of(Placement placement, Interval window, List<WaitTotal> totals) {
        Map<CauseId, Long> left = new HashMap<>();
        totals.forEach(total -> left.merge(group(total.kind().cause()), total.nanos(), Long::sum));
        Map<CauseId, Long> enclosing = new HashMap<>();
        for (Placement.Piece piece : placement.pieces) {
            CauseId group = group(piece.activity().cause());
            (piece.encloses() ? enclosing : left)
                    .merge(group, piece.encloses() ? piece.nanos() : -piece.nanos(), Long::sum);
        }
        long spare = 0;
        for (Map.Entry<CauseId, Long> calls : enclosing.entrySet()) {
            long asleep = Math.max(0, Math.min(calls.getValue(), left.getOrDefault(calls.getKey(), 0L)));
            left.merge(calls.getKey(), -asleep, Long::sum);
            spare += calls.getValue() - asleep;
        }

        List<WaitTotal> unlisted = unlisted(placement, window, totals);
        List<WaitTotal> waits = new ArrayList<>();
        unlisted.stream()
                .collect(Collectors.groupingBy(
                        total -> group(total.kind().cause()), LinkedHashMap::new, Collectors.toList()))
                .forEach((group, ofGroup) -> waits.addAll(limited(ofGroup, left.getOrDefault(group, 0L))));
        long fromEnclosing = Math.max(0, Math.min(spare, nanos(waits) - placement.uncovered.nanos()));
        long room = placement.uncovered.nanos() + fromEnclosing;
        List<WaitTotal> fitting = limited(waits, room);
        return new Remainder(fitting, room - nanos(fitting), fromEnclosing);
    }

    /** For a part of the window, in which so much time is left uncovered. */
    Remainder scaledTo(long uncoveredNanos) {
        double share = Math.min(1, (double) uncoveredNanos / Math.max(1, nanos(waits) + onCpuNanos - fromEnclosing));
        List<WaitTotal> scaled = limited(
                waits.stream()
                        .map(total -> new WaitTotal(
                                total.kind(), Math.round(total.count() * share), (long) (total.nanos() * share)))
                        .toList(),
                uncoveredNanos);
        return new Remainder(scaled, uncoveredNanos - nanos(scaled), 0);
    }

    /** The JVM and the kernel have different words for a sleep on a futex, and for queueing. */
    private static CauseId group(CauseId cause) {
        if (cause.equals(CauseId.PAUSE) || Placement.isOnFutex(cause)) {
            return CauseId.THREAD;
        }
        return cause.equals(CauseId.THROTTLE) ? CauseId.RUN_QUEUE : cause;
    }

    private static List<WaitTotal> unlisted(Placement placement, Interval window, List<WaitTotal> totals) {
        Map<WaitKind, WaitTotal> left = new LinkedHashMap<>();
        totals.forEach(total -> left.merge(total.kind(), total, WaitTotal::plus));
        for (ListedWaits.Listed wait : placement.listed) {
            int count = wait.continues() && !Placement.isOnFutex(wait.kind().cause()) ? 0 : 1;
            left.computeIfPresent(
                    wait.kind(), (kind, total) -> total.plus(new WaitTotal(kind, -count, -wait.overlap(window))));
        }
        for (Placement.Piece piece : placement.pieces) {
            if (piece.origin() instanceof Stall stall && piece.count() > 0) {
                left.computeIfPresent(
                        stall.kind(),
                        (kind, total) -> total.plus(new WaitTotal(kind, -1, piece.awakeNanos() - piece.nanos())));
            }
        }
        return left.values().stream()
                .map(total -> new WaitTotal(total.kind(), Math.max(0, total.count()), Math.max(0, total.nanos())))
                .toList();
    }

    /** Shortened in proportion, if they come to more than the limit. */
    private static List<WaitTotal> limited(List<WaitTotal> waits, long limit) {
        long nanos = nanos(waits);
        if (nanos <= limit) {
            return waits;
        }
        double share = (double) Math.max(0, limit) / Math.max(1, nanos);
        return waits.stream()
                .map(total -> new WaitTotal(total.kind(), total.count(), (long) (total.nanos() * share)))
                .toList();
    }

    static long nanos(List<WaitTotal> waits) {
        return waits.stream().mapToLong(WaitTotal::nanos).sum();
    }
}
