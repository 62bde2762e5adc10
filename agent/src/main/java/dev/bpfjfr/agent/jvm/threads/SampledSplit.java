package dev.bpfjfr.agent.jvm.threads;

import dev.bpfjfr.protocol.catalog.WaitKind;
import dev.bpfjfr.protocol.catalog.WaitTotal;
import dev.bpfjfr.protocol.threads.WaitSamples;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Divides the time between two readings of a source that samples. The totals are exact as far as the thread, or else the
 * sampler, has read them. The samples only say what the time asleep went to, and what they leave is unknown.
 */
final class SampledSplit {
    /** A virtual thread leaves its carrier to wait, so a mount as short as this was spent running. */
    private static final long SHORT_MOUNT_NANOS = 1_000_000;

    private static final int FEW_TURNS = 8;
    private static final long SAMPLES_REACH_NANOS = 20_000_000;

    long runQueueNanos;
    long sleepNanos;

    /** The part of {@link #sleepNanos} that nobody measured, so that the thread may as well have run. */
    long unmeasuredNanos;

    /** Without samples, this allocates nothing. */
    void split(OwnTotals.Reading earlier, OwnTotals.Reading later, boolean isMount, WaitSums waits) {
        long length = later.time - earlier.time;
        WaitSamples samples = later.samples;
        if (earlier.isExact && later.isExact) {
            measure(
                    length,
                    later.runQueueNanos - earlier.runQueueNanos,
                    later.sleepNanos - earlier.sleepNanos,
                    later.turns - earlier.turns,
                    waits);
            unmeasuredNanos = 0;
        } else if (samples != null) {
            measureBySampler(earlier, later, samples, waits);
        } else {
            measure(0, 0, 0, 0, waits);
            unmeasuredNanos = isMount && length < SHORT_MOUNT_NANOS ? 0 : length;
        }
        long unknown = samples == null
                ? sleepNanos
                : shareOut(samples, earlier.samples, sinceLastSample(later, samples), waits);
        sleepNanos += unmeasuredNanos;
        if (unknown + unmeasuredNanos > 0) {
            waits.add(WaitKind.UNSAMPLED, true, 0, unknown + unmeasuredNanos);
        }
    }

    private void measureBySampler(
            OwnTotals.Reading earlier, OwnTotals.Reading later, WaitSamples samples, WaitSums waits) {
        long length = later.time - earlier.time;
        WaitSamples before = earlier.samples;
        WaitSamples.Totals from = earlier.isExact
                ? earlier.totals()
                : before != null && samples.continues(before) ? before.latest() : samples.first();
        WaitSamples.Totals to = later.isExact ? later.totals() : samples.latest();
        // A sample from long before the span says nothing of it.
        long measured =
                earlier.time - from.time() > length / 10 ? 0 : Math.max(0, Math.min(length, to.time() - from.time()));
        measure(
                measured,
                to.runQueueNanos() - from.runQueueNanos(),
                to.sleepNanos() - from.sleepNanos(),
                to.turns() - from.turns(),
                waits);
        unmeasuredNanos = length - measured;
    }

    private void measure(long length, long queued, long asleep, long turns, WaitSums waits) {
        // What a hypervisor takes from a thread that never leaves its CPU is in no total, and counts as running.
        long offCpu = turns == 0 ? 0 : Math.max(0, Math.min(length, queued + asleep));
        runQueueNanos = Math.max(0, Math.min(offCpu, queued));
        sleepNanos = offCpu - runQueueNanos;
        if (runQueueNanos > 0) {
            waits.add(WaitKind.QUEUED, false, turns, runQueueNanos);
        }
    }

    /** How much of the time after the last sample that can speak for. If the thread has run often since, its sleep soon ended. */
    private static long sinceLastSample(OwnTotals.Reading end, WaitSamples samples) {
        long nanos = end.isExact ? end.time - samples.latest().time() : 0;
        boolean hasMovedOn =
                samples.unsettled() == null && end.turns - samples.latest().turns() > FEW_TURNS;
        return hasMovedOn ? Math.min(nanos, SAMPLES_REACH_NANOS) : nanos;
    }

    /** Returns how much of the time asleep is left. */
    private long shareOut(WaitSamples samples, @Nullable WaitSamples before, long sinceLastSample, WaitSums waits) {
        List<WaitTotal> sleeps = samples.since(before);
        long sampled = sleeps.stream().mapToLong(WaitTotal::nanos).sum();
        // The sleep of the last sample went on for some of the time after it.
        WaitTotal unsettled = samples.unsettled();
        WaitKind last = unsettled != null ? unsettled.kind() : samples.current();
        long after = Math.min(sleepNanos - sampled, sinceLastSample + (unsettled == null ? 0 : unsettled.nanos()));
        if (last != null && after > 0) {
            new WaitTotal(last, 0, after).addTo(sleeps);
            sampled += after;
        }
        double share = Math.min(1, (double) sleepNanos / Math.max(1, sampled));
        sleeps.forEach(total -> waits.add(total.kind(), true, total.count(), (long) (share * total.nanos())));
        return Math.max(0, sleepNanos - sampled);
    }
}
