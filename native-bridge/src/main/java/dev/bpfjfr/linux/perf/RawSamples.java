package dev.bpfjfr.linux.perf;

import dev.bpfjfr.linux.BpfException;
import java.nio.ByteBuffer;

/** Perf samples that carry a thread, a time and raw bytes, as {@code bpf_perf_event_output} writes them. */
public final class RawSamples {
    /** The ids are those of this process's PID namespace, and 0 for a task outside it. */
    public interface Handler {
        void sample(int pid, int tid, long time, ByteBuffer data, int offset, int length);
    }

    private static final int SOFTWARE_BPF_OUTPUT = 10;
    private static final int RECORD_SAMPLE = 9;

    private RawSamples() {}

    /** Opens the buffer for one slot of a {@code BPF_MAP_TYPE_PERF_EVENT_ARRAY}. */
    public static PerfBuffer openBpfOutput(int cpu, int capacity) throws BpfException {
        return open(PerfAttr.TYPE_SOFTWARE, SOFTWARE_BPF_OUTPUT, cpu, capacity);
    }

    /** Opens a buffer that gets a tracepoint's records on one CPU. Other readers of the tracepoint still get theirs. */
    public static PerfBuffer openTracepoint(long id, int cpu, int capacity) throws BpfException {
        return open(PerfAttr.TYPE_TRACEPOINT, id, cpu, capacity);
    }

    private static PerfBuffer open(int type, long config, int cpu, int capacity) throws BpfException {
        PerfAttr attr = new PerfAttr(type, config)
                .period(1)
                .sampleThreadAndTime(PerfAttr.SAMPLE_RAW)
                .wakeAfterBytes(capacity / 8);
        return new PerfBuffer(attr, PerfEvent.ANY_PROCESS, cpu, capacity);
    }

    public static PerfBuffer.Handler decode(Handler handler) {
        return (type, data, offset, length) -> {
            if (type == RECORD_SAMPLE) {
                int size = Math.min(data.getInt(offset + 16), length - 20);
                handler.sample(
                        data.getInt(offset),
                        data.getInt(offset + 4),
                        data.getLong(offset + 8),
                        data,
                        offset + 20,
                        size);
            }
        };
    }
}
