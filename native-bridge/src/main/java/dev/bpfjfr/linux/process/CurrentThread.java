package dev.bpfjfr.linux.process;

import dev.bpfjfr.linux.CStrings;
import dev.bpfjfr.linux.sys.NativeMemory;
import dev.bpfjfr.linux.sys.Syscall;

/** System calls that act on the calling thread. */
public final class CurrentThread {
    private static final int ATTR_BYTES = 48;
    private static final int URGENT_NICE = -15;
    private static final long SHORT_SLICE_NANOS = 100_000;
    private static final int PR_GET_NAME = 16;
    private static final int NAME_BYTES = 16;

    private CurrentThread() {}

    public static int id() {
        return (int) Syscall.GETTID.call();
    }

    public static String name() {
        try (NativeMemory name = NativeMemory.zeroed(NAME_BYTES)) {
            Syscall.PRCTL.call(PR_GET_NAME, name.address(), 0);
            return CStrings.read(name.bytes(), 0, NAME_BYTES);
        }
    }

    /**
     * Lowers the calling thread's wake-up latency, for a thread that does little work but must do it on time. It asks
     * for a higher priority, which needs CAP_SYS_NICE, and a short time slice, which needs Linux 6.12. Either one
     * helps, and failure is ignored.
     */
    public static void lowerWakeupLatency() {
        try (NativeMemory attributes = NativeMemory.zeroed(ATTR_BYTES)) {
            attributes.bytes().putInt(0, ATTR_BYTES).putInt(16, URGENT_NICE).putLong(24, SHORT_SLICE_NANOS);
            if (Syscall.SCHED_SETATTR.call(0, attributes.address(), 0) < 0) {
                attributes.bytes().putInt(16, 0);
                Syscall.SCHED_SETATTR.call(0, attributes.address(), 0);
            }
        }
    }

    /**
     * Sleeps for less than a second in ppoll(2). The JVM never calls ppoll on the agent's threads, so a BPF program can
     * recognize this sleep as a signal from the agent.
     */
    public static void sleepInPoll(long nanos) {
        try (NativeMemory timeout = NativeMemory.zeroed(2 * Long.BYTES)) {
            timeout.bytes().putLong(Long.BYTES, nanos);
            Syscall.PPOLL.call(0, 0, timeout.address(), 0, 0, 0);
        }
    }
}
