package dev.bpfjfr.collector.stalls;

import dev.bpfjfr.collector.core.FeatureContext;
import dev.bpfjfr.collector.core.Output;
import dev.bpfjfr.protocol.TokenBucket;
import dev.bpfjfr.protocol.catalog.KernelEvents;
import dev.bpfjfr.protocol.layout.OsThread;
import dev.bpfjfr.protocol.layout.RecordWriter;
import dev.bpfjfr.protocol.messages.Throttle;
import dev.bpfjfr.protocol.threads.ThreadStates;
import java.util.concurrent.TimeUnit;

/** Writes {@code kernel.ThreadSummary} within the throttle. With many threads, periods get longer and no time is lost. */
final class SummaryRecorder {
    /** For periods that end on time, and again for those that end with their threads, at the default throttle. */
    private static final int PER_SECOND = 250;

    /** A large pool can end at once. Half is kept for threads that lived for a second or more. */
    private static final int THREAD_END_BURST = 20_000;

    private static final long LONG_LIFE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final ThreadSummaries summaries = new ThreadSummaries(this::write);
    private final ThreadStates threads;
    private final Output output;
    private final RecordWriter record;
    private final int jvmPid;
    private final int perSecond;
    private final TokenBucket threadEnds;
    private long omitted;

    SummaryRecorder(ThreadStates threads, Throttle throttle, FeatureContext context) {
        this.threads = threads;
        output = context.output(KernelEvents.THREAD_SUMMARY);
        record = output.newRecord();
        jvmPid = context.tracee().localPid();
        perSecond =
                throttle.perSecond() == Throttle.UNLIMITED ? Integer.MAX_VALUE : (int) (PER_SECOND * throttle.scale());
        threadEnds = new TokenBucket(perSecond, THREAD_END_BURST, System::nanoTime);
    }

    boolean isWanted() {
        return output.isEnabled();
    }

    /** @param thread its state as of when its period is to end */
    void endPeriod(ThreadStates.Reader thread) {
        summaries.endPeriod(thread);
    }

    void threadEnded(ThreadStates.Reader last) {
        summaries.threadEnded(last, life -> {
            boolean allowed = threadEnds.balance() > (life < LONG_LIFE_NANOS ? THREAD_END_BURST / 2 : 0);
            threadEnds.spend(allowed ? 1 : 0);
            omitted += allowed ? 0 : 1;
            return allowed;
        });
    }

    void eachSecond(WritingBudget budget, OmittedWriter omittedWriter) {
        budget.runIfAffordable(() -> summaries.endPeriodsOfBusyThreads(
                threads, written -> written < perSecond && budget.allowsSummary(written)));
        reportOmitted(omittedWriter);
    }

    void chunkEnding(OmittedWriter omittedWriter) {
        summaries.endAllPeriods(threads);
        reportOmitted(omittedWriter);
    }

    private void reportOmitted(OmittedWriter omittedWriter) {
        omittedWriter.write(output, omitted);
        omitted = 0;
    }

    private void write(ThreadSummaries.Period period) {
        if (!output.isEnabled()) {
            return;
        }
        record.clear()
                .set(KernelEvents.ON_CPU_TIME, period.onCpuNanos())
                .set(KernelEvents.RUN_QUEUE_TIME, period.runQueueNanos())
                .set(KernelEvents.BLOCKED_TIME, period.sleepNanos())
                .set(KernelEvents.IDLE_TIME, period.idleNanos());
        long start = period.start() + StallWriter.START_OFFSET_NANOS;
        output.emit(start, period.end() - start, new OsThread(period.tid(), jvmPid, period.threadName()), record);
    }
}
