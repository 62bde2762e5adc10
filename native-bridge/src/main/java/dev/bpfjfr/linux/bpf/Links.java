package dev.bpfjfr.linux.bpf;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Capability;
import dev.bpfjfr.linux.Errno;
import dev.bpfjfr.linux.sys.Fd;
import dev.bpfjfr.linux.sys.NativeMemory;
import dev.bpfjfr.linux.sys.Syscall;
import java.io.ByteArrayOutputStream;
import org.jspecify.annotations.Nullable;

/** Attaches programs and runs iterators directly through bpf(2). */
public final class Links {
    private static final int READ_SIZE = 4096;

    private Links() {}

    /**
     * Attaches a raw tracepoint program to {@code name}. With a null name, it attaches a BTF-typed program (fentry,
     * fexit, tp_btf) to the target that it was loaded for.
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

    /** Runs an attached iterator only up to the first object that produces output, which must be less than a page. */
    public static byte[] readFirstOutput(int linkFd) throws BpfException {
        return readIterator(linkFd, true);
    }

    private static byte[] readIterator(int linkFd, boolean firstOnly) throws BpfException {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        long result = BpfCommand.ITER_CREATE.run(linkFd);
        if (result >= 0) {
            try (Fd iterator = new Fd(result);
                    NativeMemory output = NativeMemory.zeroed(READ_SIZE)) {
                // The kernel advances the iterator only while it has less output than read(2) asked for, so a 1-byte
                // read stops it at the first object. The next read returns only the rest of that output.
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
