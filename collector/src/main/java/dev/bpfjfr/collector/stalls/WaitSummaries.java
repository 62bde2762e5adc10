package dev.bpfjfr.collector.stalls;

import dev.bpfjfr.collector.core.FeatureContext;
import dev.bpfjfr.collector.core.Output;
import dev.bpfjfr.linux.time.KernelClock;
import dev.bpfjfr.protocol.TokenBucket;
import dev.bpfjfr.protocol.catalog.StallCause.Fields;
import dev.bpfjfr.protocol.catalog.WaitEvents;
import dev.bpfjfr.protocol.catalog.WaitKind;
import dev.bpfjfr.protocol.catalog.WaitTotal;
import dev.bpfjfr.protocol.layout.OsThread;
import dev.bpfjfr.protocol.layout.RecordWriter;
import dev.bpfjfr.protocol.messages.Throttle;
import dev.bpfjfr.protocol.threads.Phase;
import dev.bpfjfr.protocol.threads.ThreadSlots;
import dev.bpfjfr.protocol.threads.ThreadStates;
import dev.bpfjfr.protocol.threads.ThreadTotals;
import dev.bpfjfr.protocol.waits.WaitTable;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes {@code kernel.WaitSummary}. A wait lies wholly in the period in which it is counted. With many threads they take
 * turns, so periods get longer and no wait is lost.
 */
final class WaitSummaries {
    /** At the default throttle. An event with a long target counts as several. */
    private static final int PER_SECOND = 200;

    private static final int TARGET_BYTES_PER_EVENT = 64;
    private static final int THREAD_ENDS_PER_SECOND = 50;
    private static final int THREAD_END_BURST = 400;

    /** The kernel reuses thread ids, and totals start again when the hooks are attached again. */
    private record Key(int tid, long trackedSince) {}

    /** What a thread's periods add up to. */
    private final class Written {
        final Key key;
        WaitTable.Row row = table.new Row();
        long until;
        long lastChunk = chunk;

        Written(Key key) {
            this.key = key;
            until = key.trackedSince;
        }
    }

    private final ThreadSlots slots;
    private final WaitTable table;
    private final Output output;
    private final RecordWriter record;
    private final int jvmPid;
    private final int perSecond;
    private final TokenBucket threadEnds;
    private final Map<Key, Written> threads = new HashMap<>();
    private final @Nullable Written[] bySlot;
    private final DistinctEnds times = new DistinctEnds();
    private final ThreadTotals totals = new ThreadTotals();

    /** The waits of threads that have no row, or ended in too great a number. */
    private final Map<WaitKind, WaitTotal> pooled = new HashMap<>();

    private long pooledSince = KernelClock.now();
    private WaitTable.Row sharedRow;
    private WaitTable.Row spare;
    private int lastSlot;
    private long chunk;

    WaitSummaries(ThreadSlots slots, WaitTable table, Throttle throttle, FeatureContext context) {
        this.slots = slots;
        this.table = table;
        bySlot = new Written[table.rows()];
        output = context.output(WaitEvents.SUMMARY);
        record = output.newRecord();
        jvmPid = context.tracee().localPid();
        boolean unlimited = throttle.perSecond() == Throttle.UNLIMITED;
        perSecond = unlimited ? Integer.MAX_VALUE : (int) (PER_SECOND * throttle.scale());
        threadEnds = new TokenBucket(
                unlimited ? Integer.MAX_VALUE : (int) (THREAD_ENDS_PER_SECOND * throttle.scale()),
                THREAD_END_BURST,
                System::nanoTime);
        sharedRow = table.new Row();
        spare = table.new Row();
    }

    boolean isWanted() {
        return output.isEnabled();
    }

    void eachSecond(WritingBudget budget) {
        int last = Math.min(slots.last(), bySlot.length - 1);
        int written = 0;
        for (int i = 0; i < last; i++) {
            lastSlot = lastSlot % last + 1;
            int more = endPeriod(lastSlot);
            written += more;
            if (more > 0 && (written >= perSecond || !budget.allowsWaitSummary(written))) {
                break;
            }
        }
        writePooled();
    }

    void chunkEnding() {
        chunk++;
        for (int slot = Math.min(slots.last(), bySlot.length - 1); slot > 0; slot--) {
            endPeriod(slot);
        }
        writePooled();
        // What is left belongs to threads whose last record was lost.
        threads.values().removeIf(written -> chunk - written.lastChunk > 1);
    }

    /** Returns how many events that counts as. */
    private int endPeriod(int slot) {
        int tid = slots.tid(slot);
        long trackedSince = slots.trackedSince(slot);
        Phase phase = slots.phase(slot);
        if (tid == 0 || phase == Phase.UNKNOWN || slots.isAgentThread(slot)) {
            return 0;
        }
        Written written = bySlot[slot];
        if (written == null || written.key.tid != tid || written.key.trackedSince != trackedSince) {
            written = threads.computeIfAbsent(new Key(tid, trackedSince), Written::new);
            bySlot[slot] = written;
        }
        written.lastChunk = chunk;
        if (written.row.isCurrent(slot)) {
            return 0;
        }
        long now = KernelClock.now();
        // A wait is counted only when its thread runs again.
        long until = slots.phase(slot) == Phase.RUNNING ? now : slots.offCpuSince(slot);
        String name = slots.reader(slot).name();
        if (!spare.read(slot) || slots.tid(slot) != tid || slots.trackedSince(slot) != trackedSince) {
            return 0;
        }
        return write(written, until, name);
    }

    /**
     * Takes a copy of a thread's slot and row.
     *
     * @param isLast whether the thread has ended
     */
    void endPeriod(ThreadStates.Reader thread, int slot, ByteBuffer data, int rowAt, boolean isLast) {
        if (!table.hasRow(slot) || !thread.read(totals)) {
            return;
        }
        Key key = new Key(thread.tid(), totals.trackedSince);
        Written written = threads.computeIfAbsent(key, Written::new);
        spare.read(data, rowAt);
        if (isLast) {
            threads.remove(key);
        }
        // Otherwise the thread's own row has been read since this copy was made.
        if (spare.until() <= written.row.until()) {
            return;
        }
        if (threadEnds.balance() > 0) {
            threadEnds.spend(write(written, totals.time, thread.name()));
        } else if (isLast) {
            pool(spare.since(written.row));
        }
    }

    /** Writes what {@link #spare} adds to the thread's totals. */
    private int write(Written written, long until, String name) {
        WaitTable.Row row = spare;
        List<WaitTotal> more = row.since(written.row);
        spare = written.row;
        written.row = row;
        if (more.isEmpty()) {
            return 0;
        }
        long since = written.until;
        written.until = Math.max(since + 2, Math.max(until, row.until()));
        return write(more, since, written.until, new OsThread(written.key.tid, jvmPid, name));
    }

    private int write(Collection<WaitTotal> waits, long since, long until, @Nullable OsThread thread) {
        int events = 0;
        long start = times.start(since);
        for (WaitTotal total : output.isEnabled() ? waits : List.<WaitTotal>of()) {
            WaitKind kind = total.kind();
            record.clear()
                    .set(Fields.CAUSE, kind.cause().id())
                    .set(Fields.TARGET, kind.target())
                    .set(WaitEvents.COUNT, total.count())
                    .set(WaitEvents.WAIT_TIME, total.nanos())
                    .set(Fields.SYSCALL, kind.syscall())
                    .set(Fields.DETAIL, kind.detailId())
                    .set(Fields.IDLE, kind.idle())
                    .set(Fields.TIMED_OUT, kind.timedOut());
            output.emit(start, times.end(until) - start, thread, record);
            events += 1 + (kind.target() == null ? 0 : kind.target().length() / TARGET_BYTES_PER_EVENT);
        }
        return events;
    }

    private void pool(List<WaitTotal> waits) {
        for (WaitTotal total : waits) {
            WaitKind kind = pooled.size() < PER_SECOND / 4 || pooled.containsKey(total.kind())
                    ? total.kind()
                    : WaitKind.other(total.kind().cause(), total.kind().idle());
            pooled.merge(kind, new WaitTotal(kind, total.count(), total.nanos()), WaitTotal::plus);
        }
    }

    private void writePooled() {
        if (!sharedRow.isCurrent(0) && spare.read(0)) {
            WaitTable.Row row = spare;
            pool(row.since(sharedRow));
            spare = sharedRow;
            sharedRow = row;
        }
        long now = KernelClock.now();
        write(pooled.values(), pooledSince, now, null);
        pooled.clear();
        pooledSince = now;
    }
}
