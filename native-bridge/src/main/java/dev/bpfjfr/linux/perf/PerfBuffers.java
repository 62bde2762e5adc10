package dev.bpfjfr.linux.perf;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Cpus;
import dev.bpfjfr.linux.Errno;
import dev.bpfjfr.linux.Resource;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.sys.NativeMemory;
import java.util.ArrayList;
import java.util.List;

/** One {@link PerfBuffer} on each online CPU, including CPUs that come online later. Any thread may use it. */
public final class PerfBuffers implements Resource {
    public interface Opener {
        PerfBuffer open(int cpu, int capacity) throws BpfException;
    }

    /** Registers a new buffer, for example in an epoll set or a perf event array. */
    public interface Connector {
        void connect(PerfBuffer buffer) throws BpfException;
    }

    public static final int ALL_CPUS = Integer.MAX_VALUE;
    private static final int MIN_CAPACITY = 2 * NativeMemory.PAGE_SIZE;

    private final int cpuLimit;
    private final Opener opener;
    private final Connector connector;
    private final List<PerfBuffer> buffers = new ArrayList<>();

    /** Buffers from before their CPU went offline. They are kept until they have been drained. */
    private final List<PerfBuffer> replaced = new ArrayList<>();

    private int capacity;
    private long lostInReplaced;

    /**
     * @param cpuLimit the first CPU that gets no buffer
     * @param capacity of each buffer, a power of two. It is reduced for all if the locked-memory limit is too low
     */
    public PerfBuffers(int cpuLimit, int capacity, Opener opener, Connector connector, Resources owner)
            throws BpfException {
        this.cpuLimit = cpuLimit;
        this.capacity = Math.max(MIN_CAPACITY, capacity);
        this.opener = opener;
        this.connector = connector;
        owner.own(this);
        buffers.addAll(openWithEqualCapacity(
                Cpus.online().stream().filter(cpu -> cpu < cpuLimit).toList()));
        for (PerfBuffer buffer : buffers) {
            connector.connect(buffer);
        }
    }

    /**
     * Opens buffers of one size on all the CPUs, and halves that size until they fit. Shrinking only the buffer that
     * failed would let the first CPUs use up the locked-memory limit.
     */
    private List<PerfBuffer> openWithEqualCapacity(List<Integer> cpus) throws BpfException {
        for (; ; capacity /= 2) {
            try (Resources owner = new Resources()) {
                List<PerfBuffer> opened = new ArrayList<>();
                for (int cpu : cpus) {
                    opened.add(owner.own(opener.open(cpu, capacity)));
                }
                owner.transfer();
                return opened;
            } catch (BpfException e) {
                if (capacity <= MIN_CAPACITY || !(e.is(Errno.EPERM) || e.is(Errno.ENOMEM))) {
                    throw e;
                }
            }
        }
    }

    /** Each online CPU's share of {@code total} bytes: a power of two from {@code min} to {@code max}. */
    public static int share(int total, int min, int max) throws BpfException {
        return Math.max(
                min, Math.min(max, Integer.highestOneBit(total / Cpus.online().size())));
    }

    @Override
    public synchronized boolean reopenOn(int cpu) throws BpfException {
        if (cpu >= cpuLimit) {
            return false;
        }
        PerfBuffer fresh = openWithEqualCapacity(List.of(cpu)).get(0);
        buffers.stream().filter(old -> old.cpu() == cpu).forEach(replaced::add);
        buffers.removeAll(replaced);
        buffers.add(fresh);
        connector.connect(fresh);
        return true;
    }

    /** Returns whether there were any records. */
    public synchronized boolean drain(PerfBuffer.Handler handler) {
        boolean found = false;
        while (!replaced.isEmpty()) {
            found |= replaced.get(0).drain(handler);
            try (PerfBuffer old = replaced.remove(0)) {
                lostInReplaced += old.takeLost();
            }
        }
        for (int i = 0; i < buffers.size(); i++) {
            found |= buffers.get(i).drain(handler);
        }
        return found;
    }

    /** How many records the kernel has dropped since the last call. */
    public synchronized long takeLost() {
        long lost = lostInReplaced
                + buffers.stream().mapToLong(PerfBuffer::takeLost).sum();
        lostInReplaced = 0;
        return lost;
    }

    @Override
    public synchronized void close() {
        buffers.forEach(PerfBuffer::close);
        replaced.forEach(PerfBuffer::close);
    }
}
