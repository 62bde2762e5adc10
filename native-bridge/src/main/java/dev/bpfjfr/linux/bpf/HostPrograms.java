package dev.bpfjfr.linux.bpf;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Capability;
import dev.bpfjfr.linux.Errno;
import dev.bpfjfr.linux.sys.Fd;
import dev.bpfjfr.linux.sys.NativeMemory;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the BPF programs of the whole host, and their BTF, by id. */
public final class HostPrograms {
    private static final int BTF_INFO_SIZE = 16;
    private static final int SOCKET_FILTER = 1;
    private static final long CLEAR_R0 = 0xb7;
    private static final long EXIT = 0x95;

    private HostPrograms() {}

    public static List<Integer> ids() throws BpfException {
        List<Integer> ids = new ArrayList<>();
        try (NativeMemory attributes = BpfCommand.attributes()) {
            long result;
            while ((result = BpfCommand.PROG_GET_NEXT_ID.run(attributes)) >= 0) {
                int next = attributes.bytes().getInt(4);
                ids.add(next);
                attributes.bytes().putInt(0, next);
            }
            if (!Errno.ENOENT.isIn(result)) {
                throw failure("list the host's BPF programs", result);
            }
        }
        return ids;
    }

    /** Keeps the program loaded until the descriptor is closed. Null if it is already gone. */
    public static @Nullable Fd open(int id) throws BpfException {
        return openById(BpfCommand.PROG_GET_FD_BY_ID, id, "a BPF program");
    }

    /** Loads a socket filter that only returns, and is attached to nothing. Null if that is not allowed. */
    public static @Nullable Fd loadEmpty(String name) {
        try (NativeMemory code = NativeMemory.zeroed(2 * Long.BYTES);
                NativeMemory license = NativeMemory.cString("Dual MIT/GPL");
                NativeMemory attributes = BpfCommand.attributes()) {
            code.bytes().putLong(0, CLEAR_R0).putLong(Long.BYTES, EXIT);
            attributes
                    .bytes()
                    .putInt(0, SOCKET_FILTER)
                    .putInt(4, 2)
                    .putLong(8, code.address())
                    .putLong(16, license.address())
                    .put(48, name.getBytes(UTF_8));
            long fd = BpfCommand.PROG_LOAD.run(attributes);
            return fd < 0 ? null : new Fd(fd);
        }
    }

    public static ProgramInfo info(Fd program) throws BpfException {
        return ProgramInfoReader.read(program);
    }

    /** The raw BTF with this id, or null if it is gone. */
    public static byte @Nullable [] btf(int id) throws BpfException {
        try (Fd btf = openById(BpfCommand.BTF_GET_FD_BY_ID, id, "a program's BTF");
                NativeMemory info = NativeMemory.zeroed(BTF_INFO_SIZE)) {
            if (btf == null) {
                return null;
            }
            describeBtf(btf, info);
            try (NativeMemory data = NativeMemory.zeroed(info.bytes().getInt(8))) {
                info.bytes().putLong(0, data.address());
                describeBtf(btf, info);
                return data.toArray();
            }
        }
    }

    private static void describeBtf(Fd btf, NativeMemory info) throws BpfException {
        long result = BpfCommand.describe(btf, info);
        if (result < 0) {
            throw failure("read a program's BTF", result);
        }
    }

    private static @Nullable Fd openById(BpfCommand command, int id, String what) throws BpfException {
        long fd = command.run(id);
        if (fd < 0 && !Errno.ENOENT.isIn(fd)) {
            throw failure("open " + what, fd);
        }
        return fd < 0 ? null : new Fd(fd);
    }

    static BpfException failure(String action, long result) {
        Errno errno = Errno.of(result);
        return new BpfException(
                action, "bpf(2)", errno, errno.remedy("Use Linux 5.10 or newer.", Capability.CAP_SYS_ADMIN));
    }
}
