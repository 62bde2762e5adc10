package dev.bpfjfr.agent.jvm.threads;

import dev.bpfjfr.protocol.catalog.KernelEvents;
import dev.bpfjfr.protocol.layout.RecordWriter;

/** How a duration divides into running, queueing and sleeping. */
public record Times(long onCpuNanos, long runQueueNanos, long blockedNanos) {
    /** After a missed hook, the kernel's own figures can move time from before the span between the two totals. */
    public static Times of(long duration, long moreQueued, long moreAsleep) {
        long offCpu = Math.max(0, Math.min(duration, moreQueued + moreAsleep));
        long queued = Math.max(0, Math.min(offCpu, moreQueued));
        return new Times(duration - offCpu, queued, offCpu - queued);
    }

    public void writeTo(RecordWriter record) {
        record.set(KernelEvents.ON_CPU_TIME, onCpuNanos)
                .set(KernelEvents.RUN_QUEUE_TIME, runQueueNanos)
                .set(KernelEvents.BLOCKED_TIME, blockedNanos);
    }
}
