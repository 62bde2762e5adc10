package dev.bpfjfr.linux.process;

import dev.bpfjfr.linux.CStrings;
import dev.bpfjfr.linux.KernelFiles;
import dev.bpfjfr.linux.sys.NativeMemory;
import dev.bpfjfr.linux.sys.Syscall;

/** System calls that act on the calling thread. */
public final class CurrentThread {
    private static final int ATTR_BYTES = 48;
    private static final int NICE_BOOST = 15;
    private static final int MIN_NICE = -20;
    private static final int CLOCK_THREAD_CPUTIME_ID = 3;
    private static final long SHORT_SLICE_NANOS = 100_000;
    private static final int PR_GET_NAME = 16;
    private static final int NAME_BYTES = 16;

    /** Indexes into the fields of /proc/PID/stat that follow the name. */
    private static final int NICE_AFTER_NAME = 16;

    private static final int POLICY_AFTER_NAME = 38;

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

    /** The CPU time that it has used, in nanoseconds. */
    public static long cpuTime() {
        return Syscall.clock(CLOCK_THREAD_CPUTIME_ID);
    }

    /**
     * Lowers the calling thread's wake-up latency, for a thread that does little work but must do it on time. It asks
     * for a nice value 15 below the process's, which needs CAP_SYS_NICE, and a short time slice, which needs Linux 6.12.
     * Either one helps, and failure is ignored. A process that the user gave another policy than SCHED_OTHER keeps it.
     *
     * @return undoes it, when run on the same thread
     */
    public static Runnable lowerWakeupLatency() {
        // The thread's own nice value is no measure, as it may be inherited from a thread that has called this.
        String stat = KernelFiles.text("/proc/self/stat");
        String[] fields =
                stat == null ? null : stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
        if (fields == null || !fields[POLICY_AFTER_NAME].equals("0")) {
            return () -> {};
        }
        int nice = Integer.parseInt(fields[NICE_AFTER_NAME]);
        if (!schedule(Math.max(MIN_NICE, nice - NICE_BOOST), SHORT_SLICE_NANOS)) {
            schedule(nice, SHORT_SLICE_NANOS);
        }
        return () -> schedule(nice, 0);
    }

    /** @param sliceNanos 0 for the kernel's default */
    private static boolean schedule(int nice, long sliceNanos) {
        try (NativeMemory attributes = NativeMemory.zeroed(ATTR_BYTES)) {
            attributes.bytes().putInt(0, ATTR_BYTES).putInt(16, nice).putLong(24, sliceNanos);
            return Syscall.SCHED_SETATTR.call(0, attributes.address(), 0) >= 0;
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
