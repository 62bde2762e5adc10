package dev.bpfjfr.agent.jvm.sampling;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.agent.jvm.recording.Trigger;
import dev.bpfjfr.agent.options.Options;
import dev.bpfjfr.jfr.EventRelay;
import dev.bpfjfr.protocol.LongestFilter;
import dev.bpfjfr.protocol.TokenBucket;
import dev.bpfjfr.protocol.catalog.CauseId;
import dev.bpfjfr.protocol.catalog.CommonFields;
import dev.bpfjfr.protocol.catalog.StallCause;
import dev.bpfjfr.protocol.catalog.StallCause.Fields;
import dev.bpfjfr.protocol.catalog.WaitEvents;
import dev.bpfjfr.protocol.catalog.WaitKind;
import dev.bpfjfr.protocol.catalog.WaitTotal;
import dev.bpfjfr.protocol.layout.OsThread;
import dev.bpfjfr.protocol.layout.RecordWriter;
import dev.bpfjfr.protocol.messages.Throttle;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes what the samples show as the events that BPF would give, marked as estimates. */
final class WaitWriter {
    private static final long SUMMARIES_PER_SECOND = 200;

    /** While summaries are scarce, only periods of this length get any. */
    private static final long LONG_PERIOD_NANOS = 100_000_000;

    private final int pid = (int) ProcessHandle.current().pid();
    private final Map<StallCause, EventRelay.Type> stalls = new EnumMap<>(StallCause.class);
    private final LongestFilter longest = new LongestFilter(Throttle.DEFAULT_PER_SECOND);
    private final TokenBucket summaries =
            new TokenBucket(SUMMARIES_PER_SECOND, 10 * SUMMARIES_PER_SECOND, System::nanoTime);
    private final DistinctEnds ends = new DistinctEnds();
    private final EventRelay relay;
    private final EventRelay.Type summaryType;
    private final EventRelay.Type sampleType;
    private final CgroupWriter cgroup;
    private final Trigger trigger;
    private final int perSecond;
    private final boolean recordsIdle;
    private final long threshold;
    private @Nullable String stackOfSample;

    WaitWriter(EventRelay relay, Options options, CgroupWriter cgroup, Trigger trigger) {
        this.relay = relay;
        this.cgroup = cgroup;
        this.trigger = trigger;
        threshold = options.stalls() == null ? Long.MAX_VALUE : options.stalls().toNanos();
        perSecond = options.throttle().limit(false);
        recordsIdle = options.recordsIdle();
        if (options.stalls() != null) {
            EnumSet.complementOf(EnumSet.of(StallCause.STOPPED))
                    .forEach(cause ->
                            stalls.put(cause, relay.declare(cause.layout().withThreshold(threshold))));
        }
        summaryType = relay.declare(WaitEvents.SUMMARY);
        sampleType = relay.declare(WaitEvents.SAMPLE, id -> stackOfSample);
        eachSecond();
    }

    void eachSecond() {
        longest.startPeriod(perSecond);
    }

    boolean isStall(WaitKind kind, long nanos) {
        return nanos >= threshold && (recordsIdle || !kind.idle());
    }

    OfThread of(Thread thread, int tid) {
        return new OfThread(thread, tid);
    }

    /** Writes for one thread. */
    final class OfThread {
        private final Thread thread;
        private final long jfrId;
        private final OsThread osThread;

        /** Estimates could overlap, which stalls never do. */
        private long lastStallEnd = Long.MIN_VALUE;

        private OfThread(Thread thread, int tid) {
            this.thread = thread;
            jfrId = relay.jfrId(thread);
            osThread = new OsThread(tid, pid, null);
        }

        void slept(Sleep sleep, long end, boolean inProgress) {
            WaitKind kind = sleep.kind;
            if (isStall(kind, end - sleep.start)) {
                StallCause cause = kind.cause().equals(CauseId.PAGE_FAULT)
                        ? StallCause.PAGE_FAULT
                        : kind.cause().equals(CauseId.RECLAIM) ? StallCause.RECLAIM : StallCause.BLOCKED;
                RecordWriter record = new RecordWriter(cause.layout())
                        .set(CommonFields.JAVA_STACK, sleep.javaStack)
                        .set(Fields.VIRTUAL_THREAD, sleep.virtualThread)
                        .set(Fields.IN_PROGRESS, inProgress)
                        .set(Fields.EARLIER_TIME, sleep.writtenUntil - sleep.start);
                if (cause == StallCause.BLOCKED) {
                    describe(record, kind).set(Fields.IDLE, kind.idle());
                }
                // A thread that blocks for good gets another event at the end of every chunk.
                boolean isNews = !kind.idle() && sleep.writtenUntil - sleep.start < trigger.threshold();
                commitStall(cause, sleep.writtenUntil, end, record, isNews ? end - sleep.start : 0);
                sleep.writtenUntil = end;
            } else if (sleep.javaStack != null && !inProgress) {
                stackOfSample = sleep.javaStack;
                commit(
                        sampleType,
                        sleep.start,
                        end,
                        describe(new RecordWriter(WaitEvents.SAMPLE), kind).set(CommonFields.COPIED_JAVA_STACK, 1));
            }
        }

        void queued(long start, long end) {
            if (end - start < threshold) {
                return;
            }
            long throttled = cgroup.throttledNanos(start, end);
            if (2 * throttled > end - start) {
                RecordWriter record = new RecordWriter(StallCause.THROTTLE.layout())
                        .set(Fields.CGROUP, cgroup.throttledGroup())
                        .set(Fields.THROTTLED_TIME, throttled);
                commitStall(StallCause.THROTTLE, start, end, record, end - start);
            } else {
                commitStall(
                        StallCause.RUN_QUEUE, start, end, new RecordWriter(StallCause.RUN_QUEUE.layout()), end - start);
            }
        }

        private void commitStall(StallCause cause, long start, long end, RecordWriter record, long forTrigger) {
            long from = Math.max(start, lastStallEnd);
            if (end > from && (perSecond == Throttle.UNLIMITED || longest.passes(end - from))) {
                EventRelay.Type type = requireNonNull(stalls.get(cause));
                commit(type, from, end, record);
                trigger.observe(type.isEnabled() ? forTrigger : 0);
                lastStallEnd = end;
            }
        }

        void summarize(long start, long end, List<WaitTotal> totals) {
            if (summaries.balance() <= (end - start < LONG_PERIOD_NANOS ? summaries.burst() / 2 : 0)) {
                return;
            }
            for (WaitTotal total : totals) {
                if (total.nanos() > 0 || !total.estimated()) {
                    summaries.spend(1);
                    RecordWriter record = describe(new RecordWriter(WaitEvents.SUMMARY), total.kind())
                            .set(Fields.IDLE, total.kind().idle())
                            .set(WaitEvents.COUNT, total.count())
                            .set(WaitEvents.WAIT_TIME, total.nanos());
                    commit(summaryType, start, end, record);
                }
            }
        }

        private void commit(EventRelay.Type type, long start, long end, RecordWriter record) {
            type.commitFor(
                    thread,
                    jfrId,
                    osThread,
                    start,
                    Math.max(0, ends.near(end) - start),
                    record.set(CommonFields.ESTIMATED, true).finish());
        }
    }

    private static RecordWriter describe(RecordWriter record, WaitKind kind) {
        return record.set(Fields.CAUSE, kind.cause().id())
                .set(Fields.TARGET, kind.target())
                .set(Fields.SYSCALL, kind.syscall())
                .set(Fields.DETAIL, kind.detailId());
    }
}
