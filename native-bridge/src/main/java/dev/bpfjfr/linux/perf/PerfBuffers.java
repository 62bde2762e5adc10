package dev.bpfjfr.linux.perf;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Cpus;
import dev.bpfjfr.linux.Resources;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** One {@link PerfBuffer} on each of several CPUs. */
public final class PerfBuffers {
    public interface Opener {
        PerfBuffer open(int cpu) throws BpfException;
    }

    private final List<PerfBuffer> buffers = new ArrayList<>();

    public PerfBuffers(List<Integer> cpus, Opener opener, Resources owner) throws BpfException {
        for (int cpu : cpus) {
            buffers.add(owner.own(opener.open(cpu)));
        }
    }

    /** Each online CPU's share of {@code total} bytes: a power of two from {@code min} to {@code max}. */
    public static int share(int total, int min, int max) throws BpfException {
        return Math.max(
                min, Math.min(max, Integer.highestOneBit(total / Cpus.online().size())));
    }

    public List<PerfBuffer> all() {
        return Collections.unmodifiableList(buffers);
    }

    /** Tells whether there were any records. */
    public boolean drain(PerfBuffer.Handler handler) {
        boolean found = false;
        for (int i = 0; i < buffers.size(); i++) {
            found |= buffers.get(i).drain(handler);
        }
        return found;
    }

    /** How many records the kernel has dropped since the last call. */
    public long takeLost() {
        return buffers.stream().mapToLong(PerfBuffer::takeLost).sum();
    }
}
