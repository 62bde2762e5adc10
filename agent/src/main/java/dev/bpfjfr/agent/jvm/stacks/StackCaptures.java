package dev.bpfjfr.agent.jvm.stacks;

import dev.bpfjfr.protocol.threads.Phase;
import dev.bpfjfr.protocol.threads.ThreadSlots;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;

/** The stacks that wait for their stalls' records. The samplers add to it, and the poller does the rest. */
final class StackCaptures {
    private static final long SWEEP_INTERVAL = TimeUnit.SECONDS.toNanos(5);

    private final Map<Integer, List<StackCapture>> byThread = new HashMap<>();
    private final ThreadSlots slots;
    private long lastSweep = System.nanoTime();

    StackCaptures(ThreadSlots slots) {
        this.slots = slots;
    }

    synchronized void add(StackCapture capture) {
        byThread.computeIfAbsent(capture.tid, tid -> new ArrayList<>(2)).add(capture);
    }

    /** Those that were asked for between two times, earliest first. */
    synchronized List<StackCapture> between(int tid, long from, long to) {
        List<StackCapture> found = new ArrayList<>(0);
        for (StackCapture capture : byThread.getOrDefault(tid, List.of())) {
            if (capture.requestedAt >= from && capture.requestedAt <= to) {
                found.add(capture);
            }
        }
        return found;
    }

    /** Drops a stack one sweep after its stall was seen to be over, by when the stall's record has been read. */
    synchronized void sweepIfDue() {
        if (System.nanoTime() - lastSweep < SWEEP_INTERVAL) {
            return;
        }
        lastSweep = System.nanoTime();
        for (List<StackCapture> captures : byThread.values()) {
            captures.removeIf(capture -> capture.obsolete);
            captures.forEach(capture -> capture.obsolete = !isStillStalled(capture));
        }
        byThread.values().removeIf(List::isEmpty);
    }

    private boolean isStillStalled(StackCapture capture) {
        int slot = capture.slot;
        long waitingSince = slots.phase(slot) == Phase.QUEUED ? slots.offCpuSince(slot) : 0;
        return slots.tid(slot) == capture.tid
                && LongStream.of(waitingSince, slots.pendingStallStart(slot), slots.reclaimStart(slot))
                        .anyMatch(since -> since != 0 && since <= capture.requestedAt);
    }
}
