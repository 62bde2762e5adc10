package dev.bpfjfr.agent.stalls;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.agent.collector.Context;
import dev.bpfjfr.agent.collector.Output;
import dev.bpfjfr.agent.seam.StallRecords;
import dev.bpfjfr.layout.OsThread;
import dev.bpfjfr.layout.RecordWriter;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.process.Tracee;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Turns the kernel's stall records into events, leaving out what an event of a stall in progress has told already. */
final class StallWriter {
    /** JMC 9.1 can drop or double events when one starts on the very tick at which another of its type ends. */
    static final long NO_TIE = 1;

    private static final List<String> RECLAIM_KINDS =
            List.of("direct reclaim", "cgroup reclaim", "node reclaim", "compaction");

    /** A cgroup over memory.high makes its threads sleep here, after reclaim has failed. */
    private static final String OVER_HIGH = "mem_cgroup_handle_over_high";

    /** How far a thread's stalls have been told, and the figures of the last. */
    private record Told(long start, long end, int sleepCount, long part) {}

    private static final Told NOTHING = new Told(0, 0, 0, 0);

    private final Map<Cause, Output> outputs = new EnumMap<>(Cause.class);
    private final Map<Integer, Told> told = new HashMap<>();
    private final Syscalls syscalls;
    private final KernelStacks stacks;
    private final int jvmPid;
    private final int jvmHostPid;

    StallWriter(Duration threshold, Syscalls syscalls, KernelStacks stacks, Context context) throws BpfException {
        this.syscalls = syscalls;
        this.stacks = stacks;
        jvmPid = Tracee.localPid();
        jvmHostPid = context.jvmHostPid();
        for (Cause cause : Cause.values()) {
            outputs.put(cause, context.output(StallLayouts.of(cause).withThreshold(threshold.toNanos())));
        }
    }

    Output output(Cause cause) {
        return requireNonNull(outputs.get(cause));
    }

    /** From now on, no two of the thread's events overlap even if records repeat each other. */
    void expectRepeats(int tid) {
        told.putIfAbsent(tid, NOTHING);
    }

    void threadEnded(int tid) {
        told.remove(tid);
    }

    void write(StallRecord stall) throws BpfException {
        Told before = told.getOrDefault(stall.tid(), NOTHING);
        long start = Math.max(stall.start(), before.end);
        if (start >= stall.end()) {
            return;
        }
        told.replace(stall.tid(), new Told(stall.start(), stall.end(), stall.sleepCount(), stall.part()));
        before = before.start == stall.start() ? before : NOTHING;
        long duration = stall.end() - start - NO_TIE;
        long part = Math.max(0, Math.min(duration, stall.part() - before.part));
        String kernelStack = stacks.text(stall.stack());
        boolean overHigh = stall.sleepCount() > 0 && kernelStack != null && kernelStack.contains(OVER_HIGH);
        Cause cause = overHigh ? Cause.RECLAIM : stall.cause();

        RecordWriter record = output(cause)
                .newRecord()
                .setSkipped(StallRecords.STILL_SINCE_AT, stall.stillSince())
                .setSkipped(StallRecords.STILL_UNTIL_AT, stall.stillUntil())
                .set("kernelStack", kernelStack)
                .set("inProgress", stall.inProgress())
                .set("earlierTime", start - stall.start());
        switch (cause) {
            case QUEUE_WAIT -> describeCulprit(record.set("cpu", stall.number()), stall, part);
            case THROTTLE -> record.set("cgroup", stall.target()).set("throttledTime", part);
            case PAGE_FAULT -> record.set("address", stall.address()).set("path", stall.target());
            case BLOCKED ->
                record.set("syscall", syscalls.name(stall.number()))
                        .set("target", stall.target())
                        .set("idle", stall.idle());
            case RECLAIM ->
                record.set("kind", overHigh ? "cgroup over memory.high" : RECLAIM_KINDS.get(stall.number()));
        }
        if (cause == Cause.PAGE_FAULT || cause == Cause.BLOCKED) {
            record.set("sleepCount", Math.max(1, stall.sleepCount() - before.sleepCount))
                    .set("sleepTime", part);
        }
        output(cause).emit(start + NO_TIE, duration, new OsThread(stall.tid(), jvmPid, stall.threadName()), record);
    }

    private void describeCulprit(RecordWriter record, StallRecord stall, long held) {
        if (stall.culpritId() != 0) {
            record.set("culpritName", stall.culpritName())
                    .set("culpritPid", stall.culpritPid() == 0 ? null : stall.culpritPid())
                    .set("culpritHostPid", stall.culpritPid() == jvmPid ? jvmHostPid : stall.culpritId())
                    .set("culpritTime", held);
        }
    }
}
