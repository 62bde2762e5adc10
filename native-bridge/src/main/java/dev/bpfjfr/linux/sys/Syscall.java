package dev.bpfjfr.linux.sys;

import com.sun.jna.Native;
import dev.bpfjfr.linux.Architecture;
import java.util.concurrent.TimeUnit;

/** System calls, with their numbers on x86-64 and arm64. */
public enum Syscall {
    READ(0, 63),
    WRITE(1, 64),
    CLOSE(3, 57),
    MMAP(9, 222),
    MUNMAP(11, 215),
    IOCTL(16, 29),
    GETPID(39, 172),
    SOCKET(41, 198),
    CONNECT(42, 203),
    SENDMSG(46, 211),
    RECVMSG(47, 212),
    SHUTDOWN(48, 210),
    SOCKETPAIR(53, 199),
    SETSOCKOPT(54, 208),
    GETSOCKOPT(55, 209),
    SETGROUPS(116, 159),
    SETRESUID(117, 147),
    SETRESGID(119, 149),
    PRCTL(157, 167),
    GETTID(186, 178),
    GETDENTS64(217, 61),
    CLOCK_GETTIME(228, 113),
    EPOLL_CTL(233, 21),
    UNLINKAT(263, 35),
    READLINKAT(267, 78),
    PPOLL(271, 73),
    EPOLL_PWAIT(281, 22),
    EVENTFD2(290, 19),
    EPOLL_CREATE1(291, 20),
    PERF_EVENT_OPEN(298, 241),
    PRLIMIT64(302, 261),
    SETNS(308, 268),
    SCHED_SETATTR(314, 274),
    MEMFD_CREATE(319, 279),
    BPF(321, 280),
    PIDFD_SEND_SIGNAL(424, 424),
    FSOPEN(430, 430),
    FSCONFIG(431, 431),
    FSMOUNT(432, 432),
    PIDFD_OPEN(434, 434),
    OPENAT2(437, 437),
    PIDFD_GETFD(438, 438);

    private static final int CLOCK_BOOTTIME = 7;
    private static final int RLIMIT_NOFILE = 7;

    private final int number;

    Syscall(int x86, int arm) {
        number = Architecture.current() == Architecture.X86_64 ? x86 : arm;
    }

    /** Returns the call's result, or the negated errno. */
    @SuppressWarnings("UnsafeFinalization") // The number is not a native handle, and enums are never finalized.
    public long call(long a, long b, long c, long d, long e, long f) {
        long result = Libc.syscall(number, a, b, c, d, e, f);
        return result == -1 ? -Native.getLastError() : result;
    }

    public long call(long a, long b, long c) {
        return call(a, b, c, 0, 0, 0);
    }

    public long call(long a) {
        return call(a, 0, 0);
    }

    public long call() {
        return call(0);
    }

    /** How many descriptors this process may have open. */
    public static long descriptorLimit() {
        try (NativeMemory limits = NativeMemory.zeroed(2 * Long.BYTES)) {
            long result = PRLIMIT64.call(0, RLIMIT_NOFILE, 0, limits.address(), 0, 0);
            return result < 0 ? Long.MAX_VALUE : limits.bytes().getLong(0);
        }
    }

    /** Nanoseconds on CLOCK_BOOTTIME. */
    public static long bootTime() {
        return clock(CLOCK_BOOTTIME);
    }

    /** Nanoseconds on any clock that clock_gettime(2) knows. */
    public static long clock(int id) {
        try (NativeMemory time = NativeMemory.zeroed(2 * Long.BYTES)) {
            CLOCK_GETTIME.call(id, time.address(), 0);
            return TimeUnit.SECONDS.toNanos(time.bytes().getLong(0))
                    + time.bytes().getLong(Long.BYTES);
        }
    }
}
