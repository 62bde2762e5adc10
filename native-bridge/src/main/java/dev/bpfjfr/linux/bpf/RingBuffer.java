package dev.bpfjfr.linux.bpf;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.sys.NativeMemory;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** The consumer's side of a {@code BPF_MAP_TYPE_RINGBUF}, read in place. One thread at a time may use it. */
public final class RingBuffer {
    /** Receives a record, whose bytes are valid only during the call. */
    public interface Handler {
        void record(ByteBuffer data, int offset, int length);
    }

    private static final VarHandle LONG = MethodHandles.byteBufferViewVarHandle(long[].class, LITTLE_ENDIAN);
    private static final VarHandle INT = MethodHandles.byteBufferViewVarHandle(int[].class, LITTLE_ENDIAN);
    private static final int HEADER = 8;
    private static final int BUSY = 1 << 31;
    private static final int DISCARDED = 1 << 30;
    private static final int MAX_CAPACITY = 1 << 29;
    private static final long MAX_WRITER_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final ByteBuffer consumerPage;
    private final ByteBuffer producerPage;
    private final ByteBuffer data;
    private final int capacity;
    private int largestRecord;
    private boolean filled;

    /** {@code data} maps the ring twice in a row, so that a record that wraps around is still contiguous. */
    RingBuffer(ByteBuffer consumerPage, ByteBuffer producerPage, ByteBuffer data) {
        this.consumerPage = consumerPage;
        this.producerPage = producerPage;
        this.data = data;
        this.capacity = data.capacity() / 2;
    }

    public static RingBuffer map(int fd, int capacity, Resources owner) throws BpfException {
        if (Integer.compareUnsigned(capacity, MAX_CAPACITY) > 0) {
            throw new BpfException("map a ring buffer", "it is larger than 512 MiB", "Lower its max_entries.");
        }
        int page = NativeMemory.PAGE_SIZE;
        ByteBuffer consumer = owner.own(NativeMemory.map(fd, 0, page, true)).bytes();
        ByteBuffer rest = owner.own(NativeMemory.map(fd, page, page + 2 * capacity, false))
                .bytes();
        return new RingBuffer(consumer, rest, rest.slice(page, 2 * capacity).order(LITTLE_ENDIAN));
    }

    /**
     * Announces records of this length. {@link #takeWasFull} needs the size of the largest record, and such a record may
     * be dropped before the reader has ever seen one.
     */
    public void expectRecordSize(int length) {
        largestRecord = Math.max(largestRecord, (HEADER + length + 7) & ~7);
    }

    public int capacity() {
        return capacity;
    }

    /**
     * Consumes only the records that were there when the call began, so that a fast producer cannot keep the caller
     * here forever.
     *
     * @param waitForWriters wait briefly for a record that is reserved but not yet committed, since committed ones may
     *     follow it
     * @return whether there were any records
     */
    public boolean drain(Handler handler, boolean waitForWriters) {
        long start = (long) LONG.getOpaque(consumerPage, 0);
        long end = (long) LONG.getAcquire(producerPage, 0);
        long position = start;
        long released = start;
        try {
            while (position < end) {
                int at = (int) position & (capacity - 1);
                int header = (int) INT.getAcquire(data, at);
                if ((header & BUSY) != 0) {
                    if (waitForWriters && awaitWriter(at)) {
                        continue;
                    }
                    break;
                }
                int length = header & ~DISCARDED;
                int span = (HEADER + length + 7) & ~7;
                expectRecordSize(length);
                position += span;
                if ((header & DISCARDED) == 0) {
                    handler.record(data, at + HEADER, length);
                }
                if (position - released >= capacity / 16) {
                    released = release(released, position);
                }
            }
        } finally {
            release(released, position);
        }
        return position != start;
    }

    private boolean awaitWriter(int at) {
        long deadline = System.nanoTime() + MAX_WRITER_WAIT_NANOS;
        while (((int) INT.getAcquire(data, at) & BUSY) != 0) {
            if (System.nanoTime() - deadline > 0) {
                return false;
            }
            LockSupport.parkNanos(1);
        }
        return true;
    }

    private long release(long from, long to) {
        if (to != from) {
            // The ring is fullest just before the consumer position advances. The kernel always keeps one byte free.
            filled |= (long) LONG.getAcquire(producerPage, 0) - from + largestRecord >= capacity;
            // A volatile store, because the kernel sends a wake-up only if it sees that the consumer has caught up.
            LONG.setVolatile(consumerPage, 0, to);
        }
        return to;
    }

    /**
     * Whether the ring was too full for another record at any time since the last call. This is the only sign of
     * possible drops, since the kernel does not count them.
     */
    public boolean takeWasFull() {
        boolean was = filled;
        filled = false;
        return was;
    }
}
