package dev.bpfjfr.linux.perf;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Errno;
import dev.bpfjfr.linux.Resource;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.sys.NativeMemory;
import java.nio.ByteBuffer;

/** A perf event on one CPU, with its ring mapped. */
public final class PerfBuffer implements Resource {
    /** Receives the body of a record, which is valid only during the call. */
    public interface Handler {
        void record(int type, ByteBuffer data, int offset, int length);
    }

    /** If this handler throws, the record stays in the ring for the next drain. For any other it is consumed. */
    public interface RetryingHandler extends Handler {}

    private static final long FORMAT_LOST = 1 << 4;

    private final PerfEvent event;
    private final NativeMemory mapping;
    private final PerfRing ring;
    private final int cpu;
    private long reportedLost;

    /** Opens the event with a ring of {@code capacity} bytes, a power of two. */
    PerfBuffer(PerfAttr attr, int pid, int cpu, int capacity) throws BpfException {
        this.cpu = cpu;
        try (Resources opened = new Resources()) {
            event = opened.own(openCountingLosses(attr, pid, cpu));
            mapping = NativeMemory.map(event.fd(), 0, NativeMemory.PAGE_SIZE + capacity, true);
            ring = new PerfRing(mapping.bytes(), NativeMemory.PAGE_SIZE);
            opened.transfer();
        }
    }

    private static PerfEvent openCountingLosses(PerfAttr attr, int pid, int cpu) throws BpfException {
        String remedy = "Use Linux 5.10 or newer.";
        try {
            return PerfEvent.open(attr.readFormat(FORMAT_LOST), pid, cpu, remedy);
        } catch (BpfException e) {
            if (!e.is(Errno.EINVAL)) {
                throw e;
            }
            // PERF_FORMAT_LOST needs Linux 6.0.
            return PerfEvent.open(attr.readFormat(0), pid, cpu, remedy);
        }
    }

    public int cpu() {
        return cpu;
    }

    public int fd() {
        return event.fd();
    }

    public int capacity() {
        return ring.capacity();
    }

    /** Consumes the records that were there when the call began, and returns whether there were any. */
    public boolean drain(Handler handler) {
        return ring.drain(handler);
    }

    /** How many records the kernel has dropped since the last call. */
    public long takeLost() {
        long[] valueAndLost = event.read(2);
        long total = valueAndLost != null ? valueAndLost[1] : ring.lost();
        long newlyLost = Math.max(0, total - reportedLost);
        reportedLost += newlyLost;
        return newlyLost;
    }

    @Override
    public void close() {
        mapping.close();
        event.close();
    }
}
