package dev.bpfjfr.linux.bpf;

import dev.bpfjfr.linux.CStrings;
import dev.bpfjfr.linux.KernelFiles;
import dev.bpfjfr.linux.sys.NativeMemory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the programs that processes have attached to perf events. The kernel has no list of these, so each file
 * descriptor of a process is queried with {@code BPF_TASK_FD_QUERY}.
 */
public final class PerfAttachments {
    private static final EnumNames KINDS = new EnumNames("rawtracepoint tracepoint kprobe kretprobe uprobe uretprobe");
    private static final int NAME_SIZE = 4096;

    private PerfAttachments() {}

    public static List<Integer> allProcesses() {
        return numbers("/proc");
    }

    public static List<Attachment> of(int pid) {
        List<Attachment> found = new ArrayList<>();
        try (NativeMemory query = BpfCommand.attributes();
                NativeMemory name = NativeMemory.zeroed(NAME_SIZE)) {
            ByteBuffer answer = query.bytes();
            for (int fd : numbers("/proc/" + pid + "/fd")) {
                answer.putInt(0, pid).putInt(4, fd).putInt(12, NAME_SIZE).putLong(16, name.address());
                // Kind 0 is a raw tracepoint link, which HostLinks already reports.
                if (BpfCommand.TASK_FD_QUERY.run(query) >= 0 && answer.getInt(28) != 0) {
                    // A kprobe that was placed by address has no name.
                    String target = answer.getInt(12) == 0 ? null : CStrings.read(name.bytes(), 0, NAME_SIZE);
                    String kind = KINDS.of(answer.getInt(28));
                    found.add(new Attachment(answer.getInt(24), kind, withOffset(target, answer.getLong(32))));
                }
                for (int at = 24; at < 48; at += Long.BYTES) {
                    answer.putLong(at, 0);
                }
            }
        }
        return found;
    }

    /** The program on one perf event, or 0. */
    static int programOf(int pid, int fd) {
        try (NativeMemory query = BpfCommand.attributes()) {
            query.bytes().putInt(0, pid).putInt(4, fd);
            return BpfCommand.TASK_FD_QUERY.run(query) < 0 ? 0 : query.bytes().getInt(24);
        }
    }

    static @Nullable String withOffset(@Nullable String name, long offset) {
        return name == null || offset == 0 ? name : name + "+0x" + Long.toHexString(offset);
    }

    private static List<Integer> numbers(String directory) {
        return KernelFiles.names(directory).stream()
                .filter(name -> Character.isDigit(name.charAt(0)))
                .map(Integer::valueOf)
                .toList();
    }
}
