package dev.bpfjfr.linux.perf;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.CStrings;
import dev.bpfjfr.linux.bpf.Tags;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** perf's side-band records that a BPF program was loaded or unloaded. */
public final class SideBand {
    /** The thread, time and CPU of a notice. The ids are those of this process's PID namespace, and 0 outside it. */
    public record Origin(int pid, int tid, long time, int cpu) {}

    public sealed interface Notice {
        Origin origin();
    }

    /**
     * A function's JIT-compiled code was registered. These records precede the program's {@link Load}, and do not carry
     * its id.
     */
    public record Symbol(Origin origin, long address, int size, String name) implements Notice {}

    public record Load(Origin origin, int id, String tag) implements Notice {}

    /** Some kernels from before 2023 give 0 as the id. The origin may be a kernel worker. */
    public record Unload(Origin origin, int id, String tag) implements Notice {}

    private static final int SOFTWARE_DUMMY = 9;
    private static final int RECORD_KSYMBOL = 17;
    private static final int RECORD_BPF_EVENT = 18;
    private static final int KSYMBOL_TYPE_BPF = 1;
    private static final int KSYMBOL_UNREGISTER = 1;
    private static final int PROG_LOAD = 1;
    private static final int PROG_UNLOAD = 2;

    private SideBand() {}

    /** Opens a buffer that wakes its reader at once, because the program may be unloaded before it can be read. */
    public static PerfBuffer open(int cpu, int capacity) throws BpfException {
        PerfAttr attr = new PerfAttr(PerfAttr.TYPE_SOFTWARE, SOFTWARE_DUMMY)
                .with(PerfAttr.Flag.BPF_EVENT)
                .with(PerfAttr.Flag.KSYMBOL)
                .with(PerfAttr.Flag.SAMPLE_ID_ALL)
                .sampleThreadAndTime(PerfAttr.SAMPLE_CPU)
                .wakeAfterBytes(1);
        return new PerfBuffer(attr, PerfEvent.ANY_PROCESS, cpu, capacity);
    }

    public static PerfBuffer.Handler decode(Consumer<Notice> notices) {
        return (type, data, offset, length) -> {
            if (type == RECORD_BPF_EVENT) {
                Origin origin = origin(data, offset + 16);
                int id = data.getInt(offset + 4);
                String tag = Tags.read(data, offset + 8);
                if (data.getShort(offset) == PROG_LOAD) {
                    notices.accept(new Load(origin, id, tag));
                } else if (data.getShort(offset) == PROG_UNLOAD) {
                    notices.accept(new Unload(origin, id, tag));
                }
            } else if (type == RECORD_KSYMBOL
                    && data.getShort(offset + 12) == KSYMBOL_TYPE_BPF
                    && (data.getShort(offset + 14) & KSYMBOL_UNREGISTER) == 0) {
                // The sample_id trailer is located from the end of the padded name, not from the end of the record.
                // With several listeners on a CPU, the kernel overstates the record's size, and the extra bytes are
                // stale.
                String name = CStrings.read(data, offset + 16, length - 16);
                Origin origin = origin(data, offset + 16 + ((name.length() + 8) & ~7));
                notices.accept(new Symbol(origin, data.getLong(offset), data.getInt(offset + 8), name));
            }
        };
    }

    private static Origin origin(ByteBuffer data, int at) {
        return new Origin(data.getInt(at), data.getInt(at + 4), data.getLong(at + 8), data.getInt(at + 16));
    }
}
