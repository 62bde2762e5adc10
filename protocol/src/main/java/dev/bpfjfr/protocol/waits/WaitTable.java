package dev.bpfjfr.protocol.waits;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.bpfjfr.protocol.catalog.CauseId;
import dev.bpfjfr.protocol.catalog.WaitKind;
import dev.bpfjfr.protocol.catalog.WaitTotal;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The kernel's table of waits: a row of running totals for each thread, and the targets that those refer to by id. See
 * {@code stalls/wait_table.h}. A reading makes no system call, and any thread may make one.
 */
public final class WaitTable {
    private static final int READ_TRIES = 100;

    /** Takes the differences between two copies of a row. They are negative for waits that have moved to another id. */
    public interface Changes {
        void add(WaitTable table, int id, long count, long nanos);
    }

    private record Named(int id, WaitKind kind) {}

    private final ByteBuffer bytes;
    private final WaitLayout layout;
    private final SubjectReader subjects;
    private final WaitKindReader kinds;
    private final int entryBytes;
    private final int rows;
    private final int versionAt;
    private final int totalCount;
    private final int totalBytes;
    private final int totalsAt;
    private final int targetAt;
    private final int countAt;
    private final int timeAt;
    private final int untilAt;

    /** By index. A thread that misses another's entry only decodes it again. */
    private final @Nullable Named[] named;

    public WaitTable(ByteBuffer bytes, WaitLayout layout) {
        this.bytes = bytes;
        this.layout = layout;
        subjects = new SubjectReader(layout);
        kinds = new WaitKindReader(layout);
        entryBytes = layout.get("wait_entry");
        rows = layout.get("WAIT_ROWS");
        named = new Named[layout.get("WAIT_TARGETS")];
        versionAt = layout.get("wait_row.version");
        untilAt = layout.get("wait_row.until_ns");
        totalCount = layout.get("ROW_TOTALS");
        totalBytes = layout.get("wait_total");
        totalsAt = layout.get("wait_row.totals");
        targetAt = totalsAt + layout.get("wait_total.target");
        countAt = totalsAt + layout.get("wait_total.count");
        timeAt = totalsAt + layout.get("wait_total.time");
    }

    public int rows() {
        return rows;
    }

    /** Whether the thread in that slot has a row of its own. The others share row 0. */
    public boolean hasRow(int slot) {
        return slot < rows;
    }

    /** If the target's entry has since gone to another, its waits count as "other". */
    public WaitKind kind(int id) {
        int index = id % named.length;
        Named known = named[index];
        if (known != null && known.id == id) {
            return known.kind;
        }
        int idAt = index * entryBytes + layout.get("wait_target.id");
        if (id >>> layout.get("ID_GENERATION_SHIFT") != 0 && acquire(idAt) == id) {
            ByteBuffer copy = ByteBuffer.allocate(entryBytes).order(LITTLE_ENDIAN);
            bytes.get(index * entryBytes, copy.array());
            if (acquire(idAt) == id) {
                WaitKind kind = kinds.read(
                        copy, layout.get("wait_target.kind"), subjects.read(copy, layout.get("wait_target.subject")));
                named[index] = new Named(id, kind);
                return kind;
            }
        }
        return WaitKind.other(cause(id), isIdle(id));
    }

    private CauseId cause(int id) {
        return kinds.cause((id & ((1 << layout.get("ID_IDLE_SHIFT")) - 1)) >> layout.get("ID_CAUSE_SHIFT"));
    }

    private boolean isIdle(int id) {
        return (id >> layout.get("ID_IDLE_SHIFT") & 1) != 0;
    }

    /** An id of generation 0. Waits for work share one, whatever their cause. */
    private int idOfOther(int id) {
        int causeShift = layout.get("ID_CAUSE_SHIFT");
        int idleBit = 1 << layout.get("ID_IDLE_SHIFT");
        return isIdle(id)
                ? idleBit | layout.get("WAIT_UNKNOWN") << causeShift
                : (id & (idleBit - 1)) >> causeShift << causeShift;
    }

    private int acquire(int at) {
        VarHandle.acquireFence();
        int value = bytes.getInt(at);
        VarHandle.acquireFence();
        return value;
    }

    private int start(int slot) {
        return (named.length + slot) * entryBytes;
    }

    /** A copy of a row. A new one has no waits. It is mutable so that a timed method call allocates nothing. */
    public final class Row {
        private final ByteBuffer copy = ByteBuffer.allocate(entryBytes).order(LITTLE_ENDIAN);

        public boolean belongsTo(WaitTable table) {
            return table.equals(WaitTable.this);
        }

        /** Whether the slot's row has not changed since this was read from it. */
        public boolean isCurrent(int slot) {
            return acquire(start(slot) + versionAt) == copy.getInt(versionAt);
        }

        /** Returns false if the row kept changing. */
        public boolean read(int slot) {
            for (int tries = 0; tries < READ_TRIES; tries++) {
                int version = acquire(start(slot) + versionAt);
                read(bytes, start(slot));
                if (version % 2 == 0 && version == acquire(start(slot) + versionAt)) {
                    return true;
                }
            }
            return false;
        }

        /** From a copy in a record. */
        public void read(ByteBuffer data, int at) {
            data.get(at, copy.array());
        }

        /** When the latest of its waits ended, on the kernel's clock. */
        public long until() {
            return copy.getLong(untilAt);
        }

        /** What was added since an earlier copy of the same row, most time first. */
        public List<WaitTotal> since(Row earlier) {
            List<WaitTotal> totals = new ArrayList<>();
            since(earlier, (table, id, count, nanos) -> new WaitTotal(kind(id), count, nanos).addTo(totals));
            return WaitTotal.ranked(totals);
        }

        /** Likewise, and without allocating. */
        public void since(Row earlier, Changes changes) {
            for (int at = nextChange(earlier, 0); at >= 0; at = nextChange(earlier, at + totalBytes)) {
                int id = copy.getInt(at + targetAt);
                long nanos = copy.getLong(at + timeAt);
                int count = copy.getInt(at + countAt);
                int earlierId = earlier.copy.getInt(at + targetAt);
                long earlierNanos = earlier.copy.getLong(at + timeAt);
                int earlierCount = earlier.copy.getInt(at + countAt);
                if (id == earlierId && nanos >= earlierNanos && count - earlierCount >= 0) {
                    changes.add(WaitTable.this, id, count - earlierCount, nanos - earlierNanos);
                } else {
                    // The place was given away meanwhile, and what it had went to the total that stands in for it.
                    changes.add(WaitTable.this, id, count, nanos);
                    if (earlierId != 0) {
                        changes.add(WaitTable.this, idOfOther(earlierId), -earlierCount, -earlierNanos);
                    }
                }
            }
        }

        /**
         * The offset of the first total from that one on which differs, or -1. Most do not, and in a storm a loop of
         * our own would run in the interpreter, since the JIT gets no CPU.
         */
        private int nextChange(Row earlier, int from) {
            int start = totalsAt + from;
            int end = totalsAt + totalCount * totalBytes;
            int equalBytes = Arrays.mismatch(copy.array(), start, end, earlier.copy.array(), start, end);
            return equalBytes < 0 ? -1 : from + equalBytes / totalBytes * totalBytes;
        }
    }
}
