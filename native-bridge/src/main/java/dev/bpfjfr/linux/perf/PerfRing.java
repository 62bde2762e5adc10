package dev.bpfjfr.linux.perf;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;

/** The consumer's side of a perf event's ring. One thread at a time may use it. */
final class PerfRing {
    private static final VarHandle LONG = MethodHandles.byteBufferViewVarHandle(long[].class, LITTLE_ENDIAN);
    private static final int DATA_HEAD = 1024;
    private static final int DATA_TAIL = 1032;
    private static final int HEADER = 8;
    private static final int RECORD_LOST = 2;

    private final ByteBuffer control;
    private final ByteBuffer data;
    private final int capacity;
    private ByteBuffer joined = ByteBuffer.allocate(0);
    private long lost;

    /** {@code mapping} is one control page, then the data. */
    PerfRing(ByteBuffer mapping, int pageSize) {
        control = mapping;
        capacity = mapping.capacity() - pageSize;
        data = mapping.slice(pageSize, capacity).order(LITTLE_ENDIAN);
    }

    /** Consumes the records that were there when the call began, and returns whether there were any. */
    boolean drain(PerfBuffer.Handler handler) {
        long start = (long) LONG.getOpaque(control, DATA_TAIL);
        long head = (long) LONG.getAcquire(control, DATA_HEAD);
        long tail = start;
        long released = start;
        boolean retries = handler instanceof PerfBuffer.RetryingHandler;
        try {
            while (tail != head) {
                // Records are aligned to 8 bytes, so a header never wraps.
                int at = (int) tail & (capacity - 1);
                int type = data.getInt(at);
                int size = Short.toUnsignedInt(data.getShort(at + 6));
                if (size < HEADER || size > head - tail) {
                    tail = head;
                    throw new IllegalStateException("A perf record has the impossible size " + size);
                }
                long next = tail + size;
                tail = retries ? tail : next;
                if (at + size <= capacity) {
                    deliver(handler, type, data, at + HEADER, size - HEADER);
                } else {
                    deliver(handler, type, join(at, size), HEADER, size - HEADER);
                }
                tail = next;
                if (tail - released >= capacity / 16) {
                    LONG.setVolatile(control, DATA_TAIL, tail);
                    released = tail;
                }
            }
        } finally {
            if (tail != released) {
                LONG.setVolatile(control, DATA_TAIL, tail);
            }
        }
        return tail != start;
    }

    private void deliver(PerfBuffer.Handler handler, int type, ByteBuffer record, int body, int length) {
        if (type == RECORD_LOST) {
            lost += record.getLong(body + Long.BYTES);
        } else {
            handler.record(type, record, body, length);
        }
    }

    private ByteBuffer join(int at, int size) {
        if (joined.capacity() < size) {
            joined = ByteBuffer.allocate(size).order(LITTLE_ENDIAN);
        }
        int first = capacity - at;
        data.get(at, joined.array(), 0, first).get(0, joined.array(), first, size - first);
        return joined;
    }

    int capacity() {
        return capacity;
    }

    /**
     * The sum of all {@code PERF_RECORD_LOST} records so far. It can lag, because the kernel writes such a record only
     * when there is room for the next ordinary one.
     */
    long lost() {
        return lost;
    }
}
