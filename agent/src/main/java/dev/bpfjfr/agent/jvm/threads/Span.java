package dev.bpfjfr.agent.jvm.threads;

import dev.bpfjfr.protocol.catalog.WaitDetail;
import dev.bpfjfr.protocol.catalog.WaitTotal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A stretch of one thread's work, with its totals. Spans are reused. Only that thread changes one, and another may read its
 * totals once it is closed. Instants are on the clock of {@link System#nanoTime()}.
 */
public class Span {
    /** When the work was handed over, and by which thread. That is null if it was not, or if the span was abandoned. */
    public long queuedAt;

    public @Nullable Thread from;

    /** The kernel's id of the thread, and JFR's, which cannot be found once it has ended. Both are 0 for a virtual one. */
    public int tid;

    public long jfrId;

    public long start;
    public long end;

    /** Null until it is opened. */
    public volatile @Nullable Thread thread;

    /** What the hook that closes it knows it by. */
    @Nullable
    Object token;

    @Nullable
    Span outer;

    private final WaitSums waits = new WaitSums();
    private long runQueueNanos;
    private long sleepNanos;
    private long unmeasuredNanos;
    private boolean isEstimated;
    private @Nullable SampledSplit split;
    private boolean hasTimes;
    private boolean hasWaits;
    private volatile boolean closed;

    /** Makes it ready for reuse, and lets go of the application's objects. */
    public final void clear() {
        from = null;
        thread = null;
        token = null;
        waits.clear();
        runQueueNanos = 0;
        sleepNanos = 0;
        unmeasuredNanos = 0;
        isEstimated = false;
        hasTimes = true;
        hasWaits = true;
        closed = false;
    }

    /** A span for a task that this one hands over, if it follows its tasks. It must be opened or abandoned. */
    public @Nullable Span fork() {
        return null;
    }

    /** Whether the thread may reuse it. A subclass is owned by what it measures for. */
    public final boolean isOwnedByThread() {
        return getClass() == Span.class;
    }

    /** Whether what it measures for is over. */
    public boolean isObsolete() {
        return false;
    }

    /** Nothing may use the span after this, unless it owns it. */
    protected void released() {}

    /** For a span that will not be opened after all. One that is obsolete was queued to the end, and still says so. */
    public final void abandon() {
        from = isObsolete() ? from : null;
        released();
    }

    final void close(long time, boolean measured) {
        end = time;
        hasTimes &= measured;
        token = null;
        closed = true;
        released();
    }

    public final boolean isClosed() {
        return closed;
    }

    /** Goes on from where another span has got to. */
    final void inherit(Span other) {
        queuedAt = other.queuedAt;
        from = other.from;
        start = other.start;
        runQueueNanos = other.runQueueNanos;
        sleepNanos = other.sleepNanos;
        unmeasuredNanos = other.unmeasuredNanos;
        isEstimated = other.isEstimated;
        hasTimes = other.hasTimes;
        hasWaits = other.hasWaits;
        waits.addAll(other.waits);
    }

    /** Makes it the closed span between two readings of a platform thread. */
    public final Span between(OwnTotals.Reading earlier, OwnTotals.Reading later) {
        clear();
        start = earlier.time;
        add(earlier, later);
        close(later.time, true);
        return this;
    }

    final void add(OwnTotals.Reading earlier, OwnTotals.Reading later) {
        hasTimes &= earlier.isComparableTo(later);
        if (hasTimes && later.isSampled()) {
            addSampled(earlier, later);
            return;
        }
        runQueueNanos += later.runQueueNanos - earlier.runQueueNanos;
        sleepNanos += later.sleepNanos - earlier.sleepNanos;
        if (hasTimes && earlier.waits != null && later.waits != null) {
            later.waits.since(earlier.waits, waits);
        } else {
            hasWaits = false;
        }
    }

    private void addSampled(OwnTotals.Reading earlier, OwnTotals.Reading later) {
        Thread own = thread;
        split = split == null ? new SampledSplit() : split;
        split.split(earlier, later, own != null && TimedThreads.isVirtual(own), waits);
        runQueueNanos += split.runQueueNanos;
        sleepNanos += split.sleepNanos;
        unmeasuredNanos += split.unmeasuredNanos;
        isEstimated |= !earlier.isExact || !later.isExact;
    }

    /** Whether its {@link #times} are estimates. */
    public final boolean isEstimated() {
        return isEstimated;
    }

    final void add(VirtualWait wait, @Nullable Object subject, int code, long nanos) {
        runQueueNanos += wait == VirtualWait.CARRIER ? nanos : 0;
        sleepNanos += wait == VirtualWait.CARRIER ? 0 : nanos;
        waits.add(subject, code, 1, nanos);
    }

    final void loseTotals() {
        hasTimes = false;
    }

    /** Null if they are not known, for nine tenths of it at least. */
    public final @Nullable Times times() {
        return closed && hasTimes && 10 * unmeasuredNanos <= end - start
                ? Times.of(end - start, runQueueNanos, sleepNanos)
                : null;
    }

    /** Likewise. */
    public final @Nullable List<WaitTotal> waits() {
        return closed && hasTimes && hasWaits && (unmeasuredNanos == 0 || unmeasuredNanos < end - start)
                ? withoutBilledWakeups(waits.totals())
                : null;
    }

    /** The kernel bills some of an idle CPU's waking up as the thread's CPU time, which must not count as a wait too. */
    private List<WaitTotal> withoutBilledWakeups(List<WaitTotal> totals) {
        long excess = -runQueueNanos - sleepNanos;
        for (WaitTotal total : totals) {
            excess += total.nanos();
        }
        for (int i = 0; i < totals.size() && excess > 0; i++) {
            WaitTotal total = totals.get(i);
            if (total.kind().detail() == WaitDetail.IDLE_CPU) {
                totals.set(i, total.with(total.count(), Math.max(0, total.nanos() - excess)));
                return WaitTotal.ranked(totals);
            }
        }
        return totals;
    }
}
