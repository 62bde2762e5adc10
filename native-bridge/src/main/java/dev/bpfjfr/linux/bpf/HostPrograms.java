package dev.bpfjfr.linux.bpf;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.KernelFiles;
import dev.bpfjfr.linux.sys.Fd;
import dev.bpfjfr.linux.sys.NativeMemory;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the BPF programs of the whole host, and their BTF, by id. */
public final class HostPrograms {
    /**
     * A program's run count and run time. They grow only while some process has
     * {@link #enableStatistics() enabled statistics}.
     */
    public record Runs(long count, long nanos) {
        public static final Runs NONE = new Runs(0, 0);
    }

    private static final int BTF_INFO_SIZE = 16;
    private static final int SOCKET_FILTER = 1;
    private static final long CLEAR_R0 = 0xb7;
    private static final long EXIT = 0x95;
    private static final int STATS_RUN_TIME = 0;

    private HostPrograms() {}

    public static List<Integer> ids() throws BpfException {
        return HostObjects.ids(BpfCommand.PROG_GET_NEXT_ID, "BPF programs");
    }

    /** Keeps the program loaded until the descriptor is closed. Null if it is already gone. */
    public static @Nullable Fd open(int id) throws BpfException {
        return HostObjects.open(BpfCommand.PROG_GET_FD_BY_ID, id, "a BPF program");
    }

    /**
     * The program behind a descriptor of a program or a link, or else 0.
     *
     * @param process its name in /proc
     */
    static int idBehind(String process, int fd) {
        String id = KernelFiles.fields("/proc/" + process + "/fdinfo/" + fd).get("prog_id");
        return id == null ? 0 : Integer.parseUnsignedInt(id);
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

    /** Runs a raw tracepoint program once, on this thread, with one argument. Returns whether it ran. */
    public static boolean runOnce(int programFd, long argument) {
        try (NativeMemory context = NativeMemory.zeroed(Long.BYTES);
                NativeMemory attributes = BpfCommand.attributes()) {
            context.bytes().putLong(0, argument);
            attributes.bytes().putInt(0, programFd).putInt(40, Long.BYTES).putLong(48, context.address());
            return BpfCommand.PROG_TEST_RUN.run(attributes) >= 0;
        }
    }

    public static ProgramInfo info(Fd program) throws BpfException {
        return ProgramInfoReader.read(program);
    }

    /** Null if the program is gone. */
    public static @Nullable Runs runs(int id) throws BpfException {
        try (Fd program = open(id)) {
            return program == null ? null : ProgramInfoReader.runs(program);
        }
    }

    /** Has the kernel time every run of every program, until the descriptor is closed. */
    public static Fd enableStatistics() throws BpfException {
        long fd = BpfCommand.ENABLE_STATS.run(STATS_RUN_TIME);
        if (fd < 0) {
            throw HostObjects.failure("time BPF programs", fd);
        }
        return new Fd(fd);
    }

    /** The raw BTF with this id, or null if it is gone. */
    public static byte @Nullable [] btf(int id) throws BpfException {
        String what = "a program's BTF";
        try (Fd btf = HostObjects.open(BpfCommand.BTF_GET_FD_BY_ID, id, what);
                NativeMemory info = NativeMemory.zeroed(BTF_INFO_SIZE)) {
            if (btf == null) {
                return null;
            }
            try (NativeMemory data =
                    NativeMemory.zeroed(HostObjects.describe(btf, info, what).getInt(8))) {
                info.bytes().putLong(0, data.address());
                HostObjects.describe(btf, info, what);
                return data.toArray();
            }
        }
    }
}
