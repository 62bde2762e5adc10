package dev.bpfjfr.agent.stacks;

import dev.bpfjfr.agent.seam.StallRecords;
import dev.bpfjfr.agent.seam.ThreadSlots;
import dev.bpfjfr.jfr.EventRelay;
import dev.bpfjfr.jfr.hotspot.ThreadStacks;
import dev.bpfjfr.layout.Layout;
import dev.bpfjfr.layout.OsThread;
import dev.bpfjfr.layout.RecordWriter;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Completes stall records with Java stacks. The thread that commits events makes all the calls. */
public final class StallStacks {
    /** How long a record waits for a stack that is being taken, and how long all of them may at a chunk's end. */
    private static final long PATIENCE = TimeUnit.SECONDS.toNanos(1);

    private static final long FLUSH_PATIENCE = TimeUnit.MILLISECONDS.toNanos(100);

    private static final long WATCH_AFTER_THROTTLE = TimeUnit.SECONDS.toNanos(5);

    private record Held(
            EventRelay.Type type,
            long start,
            long duration,
            OsThread thread,
            RecordWriter record,
            long stillUntil,
            List<Capture> captures,
            long deadline) {
        boolean isSettled() {
            return System.nanoTime() - deadline > 0 || captures.stream().allMatch(capture -> capture.result.isDone());
        }
    }

    private final List<Held> held = new ArrayList<>();
    private final Lookout lookout;
    private final Captures captures;
    private final Samplers samplers;
    private boolean sampling;

    public StallStacks(ThreadSlots slots, ThreadStacks stacks) {
        lookout = new Lookout(slots, stacks);
        captures = new Captures(slots);
        samplers = new Samplers(slots, stacks, lookout, captures);
    }

    /** The shortest stall that any recording wants, or {@link Long#MAX_VALUE}. Any thread may call this. */
    public void setThreshold(long nanos) {
        lookout.setThreshold(nanos);
    }

    /** The slots have been mapped. */
    public void start() {
        if (!sampling) {
            sampling = true;
            samplers.addThread();
        }
    }

    public void alert(long watchNanos) {
        lookout.watchFor(watchNanos);
    }

    /** Commits a stall, now or once its stack is there. */
    public void commit(
            EventRelay.Type type, Layout layout, long start, long duration, OsThread thread, ByteBuffer data) {
        if (layout.name().equals("kernel.CpuThrottle")) {
            // Under a quota, the next alert would have to wait for the poller's turn to run.
            lookout.watchFor(WATCH_AFTER_THROTTLE);
        }
        long stillUntil = data.getLong(StallRecords.STILL_UNTIL_AT);
        List<Capture> during = captures.between(thread.tid(), data.getLong(StallRecords.STILL_SINCE_AT), stillUntil);
        RecordWriter record = new RecordWriter(layout, data, 0, data.limit());
        Held stall = new Held(type, start, duration, thread, record, stillUntil, during, System.nanoTime() + PATIENCE);
        if (stall.isSettled()) {
            commit(stall);
        } else {
            held.add(stall);
        }
    }

    private static void commit(Held stall) {
        // The latest is nearest to the longest sleep, or to the queueing that followed one.
        for (int i = stall.captures.size() - 1; i >= 0; i--) {
            Capture.Result result = stall.captures.get(i).result.getNow(null);
            if (result != null && result.pinnedBy() <= stall.stillUntil) {
                stall.record
                        .set(StallRecords.JAVA_STACK, result.stack())
                        .set(StallRecords.VIRTUAL_THREAD, result.virtualThread());
                break;
            }
        }
        ByteBuffer bytes = stall.record.finish();
        stall.type.commit(stall.start, stall.duration, stall.thread, bytes, 0, bytes.limit());
    }

    public void commitSettled() {
        for (int i = held.size() - 1; i >= 0; i--) {
            if (held.get(i).isSettled()) {
                commit(held.remove(i));
            }
        }
        captures.sweepIfDue();
    }

    public void commitAll() {
        long deadline = System.nanoTime() + FLUSH_PATIENCE;
        while (!held.stream().allMatch(Held::isSettled) && System.nanoTime() - deadline < 0) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
        }
        while (!held.isEmpty()) {
            commit(held.remove(held.size() - 1));
        }
    }

    /** Ends the threads that take stacks. */
    public void close() {
        lookout.close();
        commitAll();
    }
}
