package dev.bpfjfr.linux.perf;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.nio.ByteBuffer;

/** Builds a {@code struct perf_event_attr}. */
public final class PerfAttr {
    public static final int TYPE_HARDWARE = 0;
    public static final int TYPE_SOFTWARE = 1;
    public static final int TYPE_TRACEPOINT = 2;
    public static final int TYPE_HW_CACHE = 3;
    public static final int TYPE_RAW = 4;

    static final long SAMPLE_TID = 1 << 1;
    static final long SAMPLE_TIME = 1 << 2;
    static final long SAMPLE_CPU = 1 << 7;
    static final long SAMPLE_RAW = 1 << 10;

    private static final int SIZE = 120;
    private static final int FLAGS = 40;
    private static final int CLOCK_MONOTONIC = 1;

    /** The bits of the flag word. */
    public enum Flag {
        DISABLED(0),
        INHERIT(1),
        PINNED(2),
        EXCLUDE_USER(4),
        EXCLUDE_KERNEL(5),
        EXCLUDE_HV(6),
        EXCLUDE_IDLE(7),
        FREQ(10),
        WATERMARK(14),
        SAMPLE_ID_ALL(18),
        EXCLUDE_CALLCHAIN_USER(22),
        USE_CLOCKID(25),
        KSYMBOL(29),
        BPF_EVENT(30),
        INHERIT_THREAD(35);

        private final int bit;

        Flag(int bit) {
            this.bit = bit;
        }
    }

    private final ByteBuffer bytes = ByteBuffer.allocate(SIZE).order(LITTLE_ENDIAN);

    public PerfAttr(int type, long config) {
        bytes.putInt(0, type).putInt(4, SIZE).putLong(8, config);
    }

    public PerfAttr with(Flag flag) {
        return put(FLAGS, bytes.getLong(FLAGS) | 1L << flag.bit);
    }

    public PerfAttr period(long period) {
        return put(16, period);
    }

    public PerfAttr frequency(long hertz) {
        return with(Flag.FREQ).period(hertz);
    }

    public PerfAttr config1(long value) {
        return put(56, value);
    }

    public PerfAttr config2(long value) {
        return put(64, value);
    }

    /**
     * Sets {@code sample_type} to the thread id and the time, plus {@code more}. The time is on the clock of
     * {@code bpf_ktime_get_ns}.
     */
    PerfAttr sampleThreadAndTime(long more) {
        bytes.putInt(92, CLOCK_MONOTONIC);
        return with(Flag.USE_CLOCKID).put(24, SAMPLE_TID | SAMPLE_TIME | more);
    }

    /** For {@code PERF_SAMPLE_REGS_USER} and {@code PERF_SAMPLE_STACK_USER}. */
    PerfAttr userState(long registerMask, int stackBytes) {
        bytes.putInt(88, stackBytes);
        return put(80, registerMask);
    }

    PerfAttr readFormat(long format) {
        return put(32, format);
    }

    PerfAttr wakeAfterBytes(int watermark) {
        bytes.putInt(48, watermark);
        return with(Flag.WATERMARK);
    }

    byte[] toBytes() {
        return bytes.array();
    }

    private PerfAttr put(int offset, long value) {
        bytes.putLong(offset, value);
        return this;
    }
}
