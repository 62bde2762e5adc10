package dev.bpfjfr.analysis.explain;

import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.analysis.model.Activity;
import dev.bpfjfr.analysis.model.JvmWait;
import dev.bpfjfr.analysis.model.ListedWaits;
import dev.bpfjfr.analysis.model.Stall;
import dev.bpfjfr.analysis.text.KernelPhrases;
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
    /** A group of its own, as no read or write has a sync inside it. */
    private static final CauseId SYNC = new CauseId("sync");

    /** Subtracts what is placed from the totals of exactly that window. */
    static Remainder of(Placement placement, Interval window, List<WaitTotal> totals) {
        Map<CauseId, Long> left = new HashMap<>();
        totals.forEach(total -> left.merge(group(Activity.of(total)), total.nanos(), Long::sum));
        Map<CauseId, Long> enclosing = new HashMap<>();
        for (Placement.Piece piece : placement.pieces) {
            CauseId group = group(piece.activity());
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
                        total -> group(Activity.of(total)), LinkedHashMap::new, Collectors.toList()))
                .forEach((group, ofGroup) -> waits.addAll(limited(ofGroup, left.getOrDefault(group, 0L))));
        long uncovered = placement.uncovered.nanos();
        if (totals.stream().anyMatch(WaitTotal::estimated)) {
            return ofSamples(waits, Math.max(0, window.nanos() - nanos(totals)), uncovered, spare);
        }
        long fromEnclosing = Math.max(0, Math.min(spare, nanos(waits) - uncovered));
        long room = uncovered + fromEnclosing;
        List<WaitTotal> fitting = limited(waits, room);
        return new Remainder(fitting, room - nanos(fitting), fromEnclosing);
    }

    /** The CPU time is surer than any sample, and what is placed may explain the time that no sample covers. */
    private static Remainder ofSamples(List<WaitTotal> waits, long onCpuNanos, long uncovered, long spare) {
        waits.removeIf(total -> total.kind().equals(WaitKind.UNSAMPLED));
        long fromEnclosing = Math.max(0, Math.min(spare, onCpuNanos + nanos(waits) - uncovered));
        long onCpu = Math.min(onCpuNanos, uncovered + fromEnclosing);
        long room = uncovered + fromEnclosing - onCpu;
        List<WaitTotal> fitting = new ArrayList<>(limited(waits, room));
        fitting.add(new WaitTotal(WaitKind.UNSAMPLED, 0, room - nanos(fitting), true));
        return new Remainder(fitting, onCpu, fromEnclosing);
    }

    /** For a part of the window, in which so much time is left uncovered. */
    Remainder scaledTo(long uncoveredNanos) {
        double share = Math.min(1, (double) uncoveredNanos / Math.max(1, nanos(waits) + onCpuNanos - fromEnclosing));
        List<WaitTotal> scaled =
                limited(waits.stream().map(total -> total.scaled(share)).toList(), uncoveredNanos);
        return new Remainder(scaled, uncoveredNanos - nanos(scaled), 0);
    }

    /** The JVM and the kernel have different words for a sleep on a futex, and for queueing. */
    private static CauseId group(Activity activity) {
        CauseId cause = activity.cause();
        if (cause.equals(CauseId.PAUSE) || Placement.isOnFutex(cause)) {
            return CauseId.THREAD;
        } else if (activity instanceof Activity.Stalled stalled
                ? KernelPhrases.isSync(stalled)
                : activity instanceof Activity.Waiting wait && wait.kind() == JvmWait.FILE_FORCE) {
            return SYNC;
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
                .map(total -> total.with(Math.max(0, total.count()), Math.max(0, total.nanos())))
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
                .map(total -> total.with(total.count(), (long) (total.nanos() * share)))
                .toList();
    }

    static long nanos(List<WaitTotal> waits) {
        return waits.stream().mapToLong(WaitTotal::nanos).sum();
    }
}
