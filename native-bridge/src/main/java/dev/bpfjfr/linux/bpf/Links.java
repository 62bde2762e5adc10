package dev.bpfjfr.linux.bpf;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Capability;
import dev.bpfjfr.linux.Errno;
import dev.bpfjfr.linux.sys.Fd;
import dev.bpfjfr.linux.sys.NativeMemory;
import dev.bpfjfr.linux.sys.Syscall;
import java.io.ByteArrayOutputStream;
import org.jspecify.annotations.Nullable;

/** The attachments that bpf(2) makes itself. */
public final class Links {
    private static final int READ_SIZE = 4096;

    private Links() {}

    /**
     * Attaches a raw tracepoint program to {@code name}, or with null a BTF-typed program to the target that it was
     * loaded for.
     */
    public static Fd openRawTracepoint(@Nullable String name, int programFd, String remedy) throws BpfException {
        try (NativeMemory text = name == null ? null : NativeMemory.cString(name)) {
            long link = BpfCommand.RAW_TRACEPOINT_OPEN.run(text == null ? 0 : text.address(), programFd);
            if (link < 0) {
                Errno errno = Errno.of(link);
                throw new BpfException(
                        "attach a program", "bpf(2)", errno, errno.remedy(remedy, Capability.CAP_PERFMON));
            }
            return new Fd(link);
        }
    }

    /** Runs an attached iterator over all its objects, and returns what it wrote. */
    public static byte[] runIterator(int linkFd) throws BpfException {
        return readIterator(linkFd, false);
    }

    /** Runs an attached iterator only until it has written something, which must be less than a page. */
    public static byte[] startIterator(int linkFd) throws BpfException {
        return readIterator(linkFd, true);
    }

    private static byte[] readIterator(int linkFd, boolean firstOnly) throws BpfException {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        long result = BpfCommand.ITER_CREATE.run(linkFd);
        if (result >= 0) {
            try (Fd iterator = new Fd(result);
                    NativeMemory output = NativeMemory.zeroed(READ_SIZE)) {
                // The kernel goes on to the next object only while it has less than was asked for, and hands over a
                // rest by itself.
                do {
                    result = Syscall.READ.call(
                            iterator.number(), output.address(), firstOnly && all.size() == 0 ? 1 : READ_SIZE);
                    all.write(output.toArray(), 0, (int) Math.max(0, result));
                } while ((result > 0 && !(firstOnly && all.size() > 1))
                        || Errno.EAGAIN.isIn(result)
                        || Errno.EINTR.isIn(result));
            }
        }
        if (result < 0) {
            throw HostObjects.failure("run an iterator", result);
        }
        return all.toByteArray();
    }
}
