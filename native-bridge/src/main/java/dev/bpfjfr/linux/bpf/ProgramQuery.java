package dev.bpfjfr.linux.bpf;

import dev.bpfjfr.linux.Errno;
import dev.bpfjfr.linux.Resource;
import dev.bpfjfr.linux.sys.Libbpf;
import dev.bpfjfr.linux.sys.NativeMemory;
import java.util.ArrayList;
import java.util.List;

/** Asks which programs a cgroup, an interface or a network namespace has, with a link or without. */
final class ProgramQuery implements Resource {
    private static final int MAX_PROGRAMS = 1024;
    private static final int ARRAY_BYTES = MAX_PROGRAMS * Integer.BYTES;

    // struct bpf_prog_query_opts, as of libbpf 1.1. The ids follow it in memory, and then their flags.
    private static final int IDS_AT = 16;
    private static final int COUNT_AT = 24;
    private static final int FLAGS_AT = 32;
    private static final int OPTIONS_BYTES = 40;

    private final NativeMemory memory = NativeMemory.zeroed(OPTIONS_BYTES + 2 * ARRAY_BYTES);
    private boolean refused = !Libbpf.isLoaded();

    /** @param target a descriptor, or an interface's index */
    List<Attachment> attachedTo(int target, List<AttachType> types, String targetName) {
        List<Attachment> found = new ArrayList<>();
        for (AttachType type : types) {
            for (int i = 0, count = refused ? 0 : query(target, type); i < count; i++) {
                int id = memory.bytes().getInt(OPTIONS_BYTES + i * Integer.BYTES);
                found.add(new Attachment(id, type.kind(), targetName));
            }
        }
        return found;
    }

    private int query(int target, AttachType type) {
        long ids = memory.address() + OPTIONS_BYTES;
        memory.bytes()
                .putLong(0, OPTIONS_BYTES)
                .putLong(8, 0)
                .putLong(IDS_AT, ids)
                .putInt(COUNT_AT, MAX_PROGRAMS)
                // This type requires the array, and kernels that predate the type refuse it.
                .putLong(FLAGS_AT, type == AttachType.LSM_CGROUP ? ids + ARRAY_BYTES : 0);
        int result = Libbpf.bpf_prog_query_opts(target, type.number, memory.address());
        refused = Errno.EPERM.isIn(result);
        // Other errors say that the kernel lacks the type, or that the target is gone.
        return result < 0 ? 0 : Math.min(MAX_PROGRAMS, memory.bytes().getInt(COUNT_AT));
    }

    /** Whether libbpf or CAP_NET_ADMIN is missing, so that no query has an answer. */
    boolean isRefused() {
        return refused;
    }

    @Override
    public void close() {
        memory.close();
    }
}
