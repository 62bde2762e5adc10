package dev.bpfjfr.linux.bpf;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Capability;
import dev.bpfjfr.linux.Errno;
import dev.bpfjfr.linux.sys.Fd;
import dev.bpfjfr.linux.sys.NativeMemory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The bpf(2) calls that programs, maps, links and BTF share: list the ids, open one by id, and read its info. */
final class HostObjects {
    private HostObjects() {}

    static List<Integer> ids(BpfCommand getNextId, String what) throws BpfException {
        List<Integer> ids = new ArrayList<>();
        try (NativeMemory attributes = BpfCommand.attributes()) {
            long result;
            while ((result = getNextId.run(attributes)) >= 0) {
                int next = attributes.bytes().getInt(4);
                ids.add(next);
                attributes.bytes().putInt(0, next);
            }
            if (!Errno.ENOENT.isIn(result)) {
                throw failure("list the host's " + what, result);
            }
        }
        return ids;
    }

    /** Null if the object is gone, or is a link that is still being created (EAGAIN). */
    static @Nullable Fd open(BpfCommand getFdById, int id, String what) throws BpfException {
        long fd = getFdById.run(id);
        if (fd < 0 && !Errno.ENOENT.isIn(fd) && !Errno.EAGAIN.isIn(fd)) {
            throw failure("open " + what, fd);
        }
        return fd < 0 ? null : new Fd(fd);
    }

    static ByteBuffer describe(Fd fd, NativeMemory info, String what) throws BpfException {
        long result = BpfCommand.describe(fd, info);
        if (result < 0) {
            throw failure("read the details of " + what, result);
        }
        return info.bytes();
    }

    static BpfException failure(String action, long result) {
        Errno errno = Errno.of(result);
        return new BpfException(
                action, "bpf(2)", errno, errno.remedy("Use Linux 5.10 or newer.", Capability.CAP_SYS_ADMIN));
    }
}
