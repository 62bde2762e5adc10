package dev.bpfjfr.linux.perf;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Capability;
import dev.bpfjfr.linux.Errno;
import dev.bpfjfr.linux.Resource;
import dev.bpfjfr.linux.sys.Fd;
import dev.bpfjfr.linux.sys.NativeMemory;
import dev.bpfjfr.linux.sys.Syscall;
import org.jspecify.annotations.Nullable;

/** Owns an open perf event. */
public final class PerfEvent implements Resource {
    public static final int ANY_PROCESS = -1;
    public static final int ANY_CPU = -1;

    private static final int FLAG_FD_CLOEXEC = 8;
    private static final int NO_GROUP = -1;
    private static final long IOC_ENABLE = 0x2400;
    private static final long IOC_SET_BPF = 0x40042408;

    private final Fd fd;

    private PerfEvent(Fd fd) {
        this.fd = fd;
    }

    /** @param remedy for an error that is not about privileges or resources */
    public static PerfEvent open(PerfAttr attr, int pid, int cpu, String remedy) throws BpfException {
        try (NativeMemory bytes = NativeMemory.copyOf(attr.toBytes())) {
            long fd = Syscall.PERF_EVENT_OPEN.call(bytes.address(), pid, cpu, NO_GROUP, FLAG_FD_CLOEXEC, 0);
            if (fd < 0) {
                Errno errno = Errno.of(fd);
                throw new BpfException(
                        "open a perf event", "perf_event_open", errno, errno.remedy(remedy, Capability.CAP_PERFMON));
            }
            return new PerfEvent(new Fd(fd));
        }
    }

    public int fd() {
        return fd.number();
    }

    /** Runs the program each time the event fires, until the event is closed. */
    public void attachAndEnable(int programFd) throws BpfException {
        setProgram(programFd);
        check(Syscall.IOCTL.call(fd(), IOC_ENABLE, 0));
    }

    /**
     * Attaches the program without enabling the event. A tracepoint runs its programs even if the event is disabled.
     */
    public void setProgram(int programFd) throws BpfException {
        check(Syscall.IOCTL.call(fd(), IOC_SET_BPF, programFd));
    }

    private static void check(long result) throws BpfException {
        if (result < 0) {
            Errno errno = Errno.of(result);
            String remedy = Errno.EACCES.equals(errno)
                    ? "The program reads past the end of the tracepoint's record: compare it with the format file."
                    : errno.remedy(
                            "Check that the program's type suits the probe, which holds at most 64 programs.",
                            Capability.CAP_PERFMON);
            throw new BpfException("attach a program", "PERF_EVENT_IOC_SET_BPF", errno, remedy);
        }
    }

    /** The first {@code count} words that read(2) gives, or null if it gives fewer. */
    public long @Nullable [] read(int count) {
        try (NativeMemory buffer = NativeMemory.zeroed(count * Long.BYTES)) {
            if (Syscall.READ.call(fd(), buffer.address(), buffer.bytes().capacity())
                    < buffer.bytes().capacity()) {
                return null;
            }
            long[] words = new long[count];
            buffer.bytes().asLongBuffer().get(words);
            return words;
        }
    }

    @Override
    public void close() {
        fd.close();
    }
}
