package dev.bpfjfr.linux.bpf;

import dev.bpfjfr.linux.sys.Fd;
import dev.bpfjfr.linux.sys.NativeMemory;
import dev.bpfjfr.linux.sys.Syscall;

/** The commands of bpf(2). */
enum BpfCommand {
    MAP_CREATE(0),
    MAP_LOOKUP_ELEM(1),
    MAP_UPDATE_ELEM(2),
    MAP_DELETE_ELEM(3),
    MAP_GET_NEXT_KEY(4),
    PROG_LOAD(5),
    PROG_TEST_RUN(10),
    PROG_GET_NEXT_ID(11),
    PROG_GET_FD_BY_ID(13),
    MAP_GET_FD_BY_ID(14),
    OBJ_GET_INFO_BY_FD(15),
    RAW_TRACEPOINT_OPEN(17),
    BTF_LOAD(18),
    BTF_GET_FD_BY_ID(19),
    TASK_FD_QUERY(20),
    MAP_FREEZE(22),
    LINK_GET_FD_BY_ID(30),
    LINK_GET_NEXT_ID(31),
    ENABLE_STATS(32),
    ITER_CREATE(33);

    private static final int ATTR_SIZE = 128;

    private final int number;

    BpfCommand(int number) {
        this.number = number;
    }

    /** A zeroed {@code union bpf_attr}. */
    static NativeMemory attributes() {
        return NativeMemory.zeroed(ATTR_SIZE);
    }

    /** Returns the command's result, or the negated errno. */
    long run(NativeMemory attributes) {
        return Syscall.BPF.call(number, attributes.address(), ATTR_SIZE);
    }

    /** Runs a command whose attributes start with these 64-bit words. */
    long run(long... words) {
        try (NativeMemory attributes = attributes()) {
            for (int i = 0; i < words.length; i++) {
                attributes.bytes().putLong(i * Long.BYTES, words[i]);
            }
            return run(attributes);
        }
    }

    /** Fills {@code info} with what the kernel knows of the object behind {@code fd}. */
    static long describe(Fd fd, NativeMemory info) {
        return OBJ_GET_INFO_BY_FD.run(fd.number() | (long) info.bytes().capacity() << 32, info.address());
    }
}
