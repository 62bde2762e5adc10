package dev.bpfjfr.agent.jvm.sampling;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.jfr.hotspot.ProcFile;
import dev.bpfjfr.linux.Resource;
import dev.bpfjfr.protocol.catalog.CauseId;
import dev.bpfjfr.protocol.catalog.WaitKind;
import dev.bpfjfr.protocol.catalog.WaitTotal;
import dev.bpfjfr.protocol.threads.WaitSamples;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The sampling of one thread, for one stretch of its work or for as long as others may be waiting for it. */
final class Watch implements Resource {
    /** A period of totals ends where the thread's doings change, once it has lasted this long. */
    private static final long SHORTEST_PERIOD_NANOS = 10_000_000;

    private static final long LONGEST_PERIOD_NANOS = 1_000_000_000;

    private static final long INTERVAL_NANOS = 5_000_000;
    private static final int MAX_KINDS = 32;
    private static final int MAX_GLANCES = 100;

    /** What all watches use. */
    record Tools(SleepReader sleeps, SleepStacks stacks, SamplerClock clock, WaitWriter writer) {}

    final Thread thread;

    /** When the work began, or 0 for a thread that is watched for the sake of others. */
    final long workingSince;

    /** When to look next for the owner of the lock that it waits for. */
    long ownerIsDue = System.nanoTime();

    private final Tools tools;
    private final int tid;
    private final @Nullable SampledThread worker;
    private final ProcFile schedstat;
    private final ProcFile syscall;
    private final WaitWriter.OfThread writer;
    private final SchedStat last = new SchedStat();
    private final SchedStat now = new SchedStat();
    private final SchedStat check = new SchedStat();
    private final SchedStat periodStart = new SchedStat();
    private final List<WaitTotal> ofWork = new ArrayList<>();
    private final List<WaitTotal> ofPeriod = new ArrayList<>();
    private final Set<WaitKind> kindsWithStacks = new HashSet<>();
    private final SleepTotals totals = new SleepTotals(this::addTotal);
    private WaitSamples.@Nullable Totals first;
    private @Nullable Sleep sleep;
    private @Nullable WaitKind latestKind;
    private long voluntarySwitches;
    private long pausedAtLast;
    private long pausedAtNow;
    private int glances;
    private long changedAt = System.nanoTime();

    Watch(
            Tools tools,
            Thread thread,
            int tid,
            @Nullable SampledThread worker,
            long workingSince,
            ProcFile schedstat,
            ProcFile syscall) {
        this.tools = tools;
        this.thread = thread;
        this.tid = tid;
        this.worker = worker;
        this.workingSince = workingSince;
        this.schedstat = schedstat;
        this.syscall = syscall;
        writer = tools.writer.of(thread, tid);
        pausedAtLast = tools.clock.pausedBeforePass();
        if (worker != null && worker.copyStartOfWork(workingSince, last)) {
            begin();
        }
    }

    private void begin() {
        first = last.totals();
        periodStart.set(last);
    }

    /** Whether the latest sample found it waiting for another thread. */
    boolean waitsForThread() {
        return sleep != null && sleep.kind.cause().equals(CauseId.THREAD);
    }

    /** The working thread itself goes through these totals, so there must be few. */
    private void addTotal(WaitTotal total) {
        total.addTo(ofPeriod);
        WaitKind kind = total.kind();
        if (ofWork.size() < MAX_KINDS
                || ofWork.stream().anyMatch(known -> known.kind().equals(kind))) {
            total.addTo(ofWork);
        } else {
            new WaitTotal(
                            kind.target() == null ? kind : WaitKind.other(kind.cause(), kind.idle()),
                            total.count(),
                            total.nanos(),
                            true)
                    .addTo(ofWork);
        }
    }

    /** Returns false if the thread has ended. */
    private boolean readNow() {
        boolean isAlive;
        do {
            pausedAtNow = tools.clock.pausedNanos();
            isAlive = now.read(schedstat);
        } while (isAlive && pausedAtNow != tools.clock.pausedNanos());
        return isAlive;
    }

    /** How long it has slept since the sample before, in a pause that stopped the sampler too. No sample can speak for that. */
    private long sleptInPause() {
        return Math.max(0, Math.min(pausedAtNow - pausedAtLast, now.sleepNanos() - last.sleepNanos()));
    }

    private long sleptOutsidePause() {
        return now.sleepNanos() - last.sleepNanos() - sleptInPause();
    }

    /** Returns false if the thread has ended. */
    boolean sample() {
        if (!readNow()) {
            return false;
        }
        boolean goesOn = sleep != null && !now.hasRunSince(last);
        WaitKind kind = goesOn ? requireNonNull(sleep).kind : tools.sleeps.read(thread, tid, syscall);
        if (worker != null && worker.workingSince != workingSince) {
            // The sample is of whatever came next.
            return true;
        }
        if (first == null) {
            last.set(now);
            begin();
        }
        if (goesOn) {
            totals.add(now.time - last.time, now.time - last.time);
            totals.settle(requireNonNull(kind), 0);
        } else if (kind == null || stillSleeps()) {
            account(kind, true);
        } else {
            // The call's arguments still name its file or peer, but the thread's state no longer tells of the sleep.
            account(kind.target() == null ? null : kind, false);
        }
        last.set(now);
        pausedAtLast = pausedAtNow;
        if (sleep != null) {
            describe(sleep);
        }
        if (now.time - periodStart.time >= LONGEST_PERIOD_NANOS) {
            endPeriod();
        }
        if (worker != null) {
            worker.samples =
                    new WaitSamples(requireNonNull(first), now.totals(), List.copyOf(ofWork), totals.unsettled(), kind);
        }
        return true;
    }

    private boolean stillSleeps() {
        return check.read(schedstat) && !check.hasRunSince(now);
    }

    /** For a thread that has run since the sample before. */
    private void account(@Nullable WaitKind kind, boolean stillSleeps) {
        long interval = now.time - last.time - sleptInPause();
        long slept = sleptOutsidePause();
        // Each turn on a CPU ends with a sleep, or with a preemption that cannot be told from one.
        long sleeps = now.turns - last.turns + (sleep != null ? 0 : 1) - (kind == null ? 1 : 0);
        if (sleep != null && kind == null && sleeps == 0 && slept > 0) {
            totals.addToLastSleep(slept);
            slept = 0;
        }
        boolean hasChanged = endSleep(kind == null, Long.MAX_VALUE) || (kind != null && !kind.equals(latestKind));
        changedAt = hasChanged ? now.time : changedAt;
        if (hasChanged && last.time - periodStart.time >= SHORTEST_PERIOD_NANOS) {
            endPeriod();
        }
        if (sleptInPause() > 0) {
            addTotal(new WaitTotal(WaitKind.UNSAMPLED, 0, sleptInPause(), true));
        }
        totals.add(interval, slept);
        long own = kind == null ? 0 : totals.settle(kind, countSleeps(kind));
        long asleepFor = partOfOneSleep(Math.min(own, interval), sleeps);
        writeQueueing(now.time - asleepFor);
        sleep = kind != null && stillSleeps ? new Sleep(kind, now.time - asleepFor) : null;
        latestKind = kind == null ? latestKind : kind;
    }

    /** The number of round trips matters, so the kernel is asked for that. Of other sleeps, those that are found count. */
    private long countSleeps(WaitKind kind) {
        boolean isForPeer = kind.cause().equals(CauseId.SOCKET) && !kind.idle();
        long before = kind.equals(latestKind) ? voluntarySwitches : 0;
        voluntarySwitches = isForPeer ? tools.sleeps.voluntarySwitches(tid) : 0;
        return before == 0 ? 1 : Math.max(1, voluntarySwitches - before);
    }

    /** The totals are exact however rare the samples are, so a thread that keeps doing the same needs fewer. */
    long nextIntervalNanos() {
        return Math.max(INTERVAL_NANOS, (last.time - changedAt) / 5);
    }

    /** Among many, a worker's long sleep is checked only as often as keeps its end within a tenth of its length. */
    boolean isDueInCrowd(long time) {
        return sleep == null || worker == null || 10 * (time - last.time) >= last.time - sleep.start;
    }

    /** Whether it has slept in waits that every sample has missed, and may be looked at a few more times for them. */
    boolean wantsGlances() {
        WaitTotal unsettled = totals.unsettled();
        return glances < MAX_GLANCES && unsettled != null && unsettled.kind().equals(WaitKind.UNSAMPLED);
    }

    /** Whether it is asleep, at a fraction of a sample's cost. */
    boolean glance() {
        glances++;
        return !tools.sleeps.isRunnable(syscall);
    }

    /** Only a single wait for a CPU can be told from the totals. */
    private void writeQueueing(long runnableUntil) {
        long end = runnableUntil - (now.cpuNanos - last.cpuNanos);
        if (now.turns - last.turns == 1) {
            writer.queued(end - (now.runQueueNanos - last.runQueueNanos), end);
        }
    }

    /** Of the time in so many sleeps, what falls to one that a sample has cut. It errs low, so as to invent no stall. */
    private static long partOfOneSleep(long nanos, long sleeps) {
        return sleeps <= 1 ? nanos : nanos / (2 * (sleeps - 1));
    }

    /** Returns whether there was one, and it was long. */
    private boolean endSleep(boolean isRunnableNow, long latestEnd) {
        Sleep ended = sleep;
        if (ended == null) {
            return false;
        }
        long slept = sleptOutsidePause();
        long sleeps = slept < 0 ? 1 : now.turns - last.turns + (isRunnableNow ? 0 : 1);
        long end = Math.max(ended.start, Math.min(latestEnd, last.time + partOfOneSleep(slept, sleeps)));
        writer.slept(ended, end, false);
        sleep = null;
        return end - ended.start >= SHORTEST_PERIOD_NANOS;
    }

    /** A stall gets its own stack, and each kind of short wait gets one. JFR has those of long waits for other threads. */
    private void describe(Sleep current) {
        boolean isStall = tools.writer.isStall(current.kind, now.time - current.start);
        if (!current.stackWasTaken && (isStall || !(current.kind.idle() || kindsWithStacks.contains(current.kind)))) {
            current.stackWasTaken = true;
            String mounted = tools.stacks.virtualThreadOn(thread);
            current.virtualThread = stillSleeps() ? mounted : null;
            current.javaStack = tools.stacks.take(thread, this::stillSleeps);
            if (current.javaStack != null && kindsWithStacks.size() < MAX_KINDS) {
                kindsWithStacks.add(current.kind);
            }
        }
    }

    private void endPeriod() {
        if (first != null && last.time - periodStart.time >= SHORTEST_PERIOD_NANOS) {
            // Even if it is zero: the event shows that the thread was watched.
            ofPeriod.add(new WaitTotal(
                    WaitKind.QUEUED, last.turns - periodStart.turns, last.runQueueNanos - periodStart.runQueueNanos));
            writer.summarize(periodStart.time, last.time, ofPeriod);
        }
        ofPeriod.clear();
        periodStart.set(last);
    }

    /** For a chunk's end. */
    void flush() {
        endPeriod();
        if (sleep != null) {
            writer.slept(sleep, last.time, true);
        }
    }

    @Override
    public void close() {
        try (schedstat;
                syscall) {
            long workEnded = worker != null && worker.workEnded - last.time > 0 ? worker.workEnded : Long.MAX_VALUE;
            if (worker != null
                    && first != null
                    && worker.copyEndOfWork(workingSince, now)
                    && now.time - last.time > 0) {
                pausedAtNow = tools.clock.pausedNanos();
                account(null, false);
                last.set(now);
            } else if (sleep != null && readNow()) {
                endSleep(false, workEnded);
            } else if (sleep != null) {
                // The thread has ended, and its totals with it.
                writer.slept(sleep, workEnded == Long.MAX_VALUE ? last.time : (last.time + workEnded) / 2, false);
            }
            WaitTotal unsettled = totals.unsettled();
            if (unsettled != null) {
                unsettled.addTo(ofPeriod);
            }
            endPeriod();
        }
    }
}
