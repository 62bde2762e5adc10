package dev.bpfjfr.linux.perf;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.bpfjfr.linux.Architecture;
import dev.bpfjfr.linux.BpfException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Timer samples with kernel call chains, taken by perf alone. A BPF program on the timer would miss samples, because
 * the kernel skips it while another BPF program is running on that CPU.
 */
public final class CpuSamples {
    /** The ids are those of this process's PID namespace. {@code frames} is innermost first, and empty in user mode. */
    public record Sample(
            int pid,
            int tid,
            long time,
            List<Long> frames,
            @Nullable UserStack user) {}

    /**
     * What the thread left as it entered the kernel.
     *
     * @param bytes from {@code sp} on. They are valid only while the sample is handed over
     */
    public record UserStack(long pc, long sp, long fp, long lr, ByteBuffer bytes, boolean isTruncated) {
        /** One that stays valid. */
        public UserStack copy() {
            ByteBuffer kept = ByteBuffer.allocate(bytes.limit()).put(0, bytes, 0, bytes.limit());
            return new UserStack(pc, sp, fp, lr, kept.order(LITTLE_ENDIAN), isTruncated);
        }
    }

    private static final int RECORD_SAMPLE = 9;
    private static final long SAMPLE_CALLCHAIN = 1 << 5;
    private static final long SAMPLE_USER_REGISTERS_AND_STACK = 3 << 12;

    /** Consecutive in perf's numbering: bp, sp and ip on x86-64; x29, lr, sp and pc on arm64. */
    private static final long USER_REGISTERS = Architecture.current() == Architecture.X86_64 ? 7 << 6 : 15L << 29;

    /** {@code PERF_CONTEXT_MAX}. Call chain entries from here up to -1 are context markers, not addresses. */
    private static final long FIRST_MARKER = -4095;

    private CpuSamples() {}

    /** @param stackBytes how much of the user stack each sample has room for; 0 for none */
    public static PerfBuffer open(int cpu, long periodNanos, int stackBytes, int capacity) throws BpfException {
        PerfAttr attr = new PerfAttr(PerfAttr.TYPE_SOFTWARE, 0)
                .period(periodNanos)
                .with(PerfAttr.Flag.EXCLUDE_IDLE)
                .with(PerfAttr.Flag.EXCLUDE_CALLCHAIN_USER)
                .sampleThreadAndTime(SAMPLE_CALLCHAIN | (stackBytes > 0 ? SAMPLE_USER_REGISTERS_AND_STACK : 0))
                .userState(stackBytes > 0 ? USER_REGISTERS : 0, stackBytes);
        return new PerfBuffer(attr, PerfEvent.ANY_PROCESS, cpu, capacity);
    }

    /** Passes on the samples of one process. */
    public static PerfBuffer.Handler decode(int pid, Consumer<Sample> samples) {
        return (type, data, offset, length) -> {
            if (type != RECORD_SAMPLE || data.getInt(offset) != pid) {
                return;
            }
            int count = (int) data.getLong(offset + 16);
            List<Long> frames = IntStream.range(0, count)
                    .mapToLong(i -> data.getLong(offset + 24 + i * Long.BYTES))
                    .filter(frame -> Long.compareUnsigned(frame, FIRST_MARKER) < 0)
                    .boxed()
                    .toList();
            int rest = offset + 24 + count * Long.BYTES;
            UserStack user = rest < offset + length ? userStack(data, rest) : null;
            samples.accept(new Sample(pid, data.getInt(offset + 4), data.getLong(offset + 8), frames, user));
        };
    }

    /** The record goes on with the registers' ABI, the registers, the room for the stack, its bytes, and their number. */
    private static @Nullable UserStack userStack(ByteBuffer data, int at) {
        int afterRegisters = at + (1 + Long.bitCount(USER_REGISTERS)) * Long.BYTES;
        int room = data.getLong(at) == 0 ? 0 : (int) data.getLong(afterRegisters);
        if (room == 0) {
            return null;
        }
        int copied = (int) data.getLong(afterRegisters + Long.BYTES + room);
        return new UserStack(
                data.getLong(afterRegisters - Long.BYTES),
                data.getLong(afterRegisters - 2 * Long.BYTES),
                data.getLong(at + Long.BYTES),
                data.getLong(at + 2 * Long.BYTES),
                data.slice(afterRegisters + Long.BYTES, copied).order(LITTLE_ENDIAN),
                copied == room);
    }
}
