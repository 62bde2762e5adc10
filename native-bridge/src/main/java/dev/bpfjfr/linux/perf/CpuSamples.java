package dev.bpfjfr.linux.perf;

import dev.bpfjfr.linux.BpfException;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.LongStream;

/**
 * Timer samples with kernel call chains, taken by perf alone. A BPF program on the timer would miss samples, because
 * the kernel skips it while another BPF program is running on that CPU.
 */
public final class CpuSamples {
    /** The ids are those of this process's PID namespace. {@code frames} is innermost first, and empty in user mode. */
    public record Sample(int pid, int tid, long time, List<Long> frames) {}

    private static final int RECORD_SAMPLE = 9;
    private static final long SAMPLE_CALLCHAIN = 1 << 5;

    /** {@code PERF_CONTEXT_MAX}. Call chain entries from here up to -1 are context markers, not addresses. */
    private static final long FIRST_MARKER = -4095;

    private CpuSamples() {}

    public static PerfBuffer open(int cpu, long periodNanos, int capacity) throws BpfException {
        PerfAttr attr = new PerfAttr(PerfAttr.TYPE_SOFTWARE, 0)
                .period(periodNanos)
                .with(PerfAttr.Flag.EXCLUDE_IDLE)
                .with(PerfAttr.Flag.EXCLUDE_CALLCHAIN_USER)
                .sampleThreadAndTime(SAMPLE_CALLCHAIN);
        return new PerfBuffer(attr, PerfEvent.ANY_PROCESS, cpu, capacity);
    }

    /** Passes on the samples of one process. */
    public static PerfBuffer.Handler decode(int pid, Consumer<Sample> samples) {
        return (type, data, offset, length) -> {
            if (type != RECORD_SAMPLE || data.getInt(offset) != pid) {
                return;
            }
            List<Long> frames = LongStream.range(0, data.getLong(offset + 16))
                    .map(i -> data.getLong(offset + 24 + (int) i * Long.BYTES))
                    .filter(frame -> Long.compareUnsigned(frame, FIRST_MARKER) < 0)
                    .boxed()
                    .toList();
            samples.accept(new Sample(pid, data.getInt(offset + 4), data.getLong(offset + 8), frames));
        };
    }
}
