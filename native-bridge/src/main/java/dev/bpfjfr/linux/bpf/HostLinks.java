package dev.bpfjfr.linux.bpf;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.CStrings;
import dev.bpfjfr.linux.btf.BtfFormatException;
import dev.bpfjfr.linux.btf.KernelBtf;
import dev.bpfjfr.linux.sys.Fd;
import dev.bpfjfr.linux.sys.NativeMemory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads the host's BPF links. One thread at a time may use it. */
public final class HostLinks {
    /** The kind that a perf event link gets when the kernel gives no details of it, as before Linux 6.6. */
    public static final String UNDESCRIBED_PERF_EVENT = "perf_event";

    private static final String WHAT = "a BPF link";
    private static final int INFO_SIZE = 64;
    private static final int NAME_SIZE = 4096;
    private static final EnumNames TYPES =
            new EnumNames("unspec rawtracepoint tracing cgroup iter netns xdp perf_event kprobe_multi"
                    + " struct_ops netfilter tcx uprobe_multi netkit sockmap");
    private static final EnumNames PERF_TYPES =
            new EnumNames(UNDESCRIBED_PERF_EVENT + " uprobe uretprobe kprobe kretprobe tracepoint event");
    private static final Map<Integer, String> TRACING_KINDS =
            Map.of(23, "tp_btf", 24, "fentry", 25, "fexit", 26, "fmod_ret", 27, "lsm");

    /** Names by BTF type id. They are cached because a lookup reads all of the kernel's BTF. */
    private final Map<Integer, String> kernelFunctions = new HashMap<>();

    public List<Attachment> read() throws BpfException {
        return read(type -> true);
    }

    static List<Attachment> onCgroupsAndNetworks() throws BpfException {
        return new HostLinks().read(Set.of("cgroup", "netns", "xdp", "tcx", "netkit")::contains);
    }

    static String cgroup(long id) {
        return "id " + id;
    }

    static String namespace(long inode) {
        return "inode " + inode;
    }

    static String device(int ifindex) {
        return "ifindex " + ifindex;
    }

    private List<Attachment> read(Predicate<String> ofType) throws BpfException {
        List<Attachment> links = new ArrayList<>();
        for (int id : HostObjects.ids(BpfCommand.LINK_GET_NEXT_ID, "BPF links")) {
            try (Fd link = HostObjects.open(BpfCommand.LINK_GET_FD_BY_ID, id, WHAT);
                    NativeMemory info = NativeMemory.zeroed(INFO_SIZE)) {
                // The query can fail for a link whose network device has been removed.
                if (link != null
                        && BpfCommand.describe(link, info) >= 0
                        && ofType.test(TYPES.of(info.bytes().getInt(0)))) {
                    links.add(describe(link, info.bytes()));
                }
            }
        }
        return links;
    }

    private Attachment describe(Fd link, ByteBuffer info) throws BpfException {
        int program = info.getInt(8);
        String type = TYPES.of(info.getInt(0));
        return switch (type) {
            case "rawtracepoint", "iter" -> new Attachment(program, type, name(link, 16));
            case "tracing" ->
                new Attachment(
                        program,
                        TRACING_KINDS.getOrDefault(info.getInt(16), type),
                        function(info.getInt(20), info.getInt(24)));
            case "cgroup" -> new Attachment(program, type, cgroup(info.getLong(16)));
            case "netns" -> new Attachment(program, type, namespace(Integer.toUnsignedLong(info.getInt(16))));
            case "xdp", "tcx", "netkit" -> new Attachment(program, type, device(info.getInt(16)));
            case "perf_event" -> perfEvent(link, info);
            default -> new Attachment(program, type, null);
        };
    }

    private static Attachment perfEvent(Fd link, ByteBuffer info) {
        String kind = PERF_TYPES.of(info.getInt(16));
        String target = switch (kind) {
            case UNDESCRIBED_PERF_EVENT -> null;
            case "event" -> "type " + info.getInt(32) + " config " + info.getLong(24);
            case "tracepoint" -> name(link, 24);
            default -> PerfAttachments.withOffset(name(link, 24), Integer.toUnsignedLong(info.getInt(36)));
        };
        return new Attachment(info.getInt(8), kind, target);
    }

    /**
     * Reads a name by repeating the query with a buffer. {@code at} is the offset of the name's pointer in the info
     * struct, and its length field follows.
     */
    private static @Nullable String name(Fd link, int at) {
        try (NativeMemory info = NativeMemory.zeroed(INFO_SIZE);
                NativeMemory name = NativeMemory.zeroed(NAME_SIZE)) {
            info.bytes().putLong(at, name.address()).putInt(at + Long.BYTES, NAME_SIZE);
            return BpfCommand.describe(link, info) < 0 ? null : CStrings.read(name.bytes(), 0, NAME_SIZE);
        }
    }

    private @Nullable String function(int btfId, int typeId) throws BpfException {
        if (typeId == 0 || !isKernelBtf(btfId)) {
            return null;
        }
        try {
            if (!kernelFunctions.containsKey(typeId)) {
                kernelFunctions.put(typeId, KernelBtf.read().type(typeId).name());
            }
            return kernelFunctions.get(typeId);
        } catch (BpfException | BtfFormatException e) {
            return null;
        }
    }

    /** Whether the BTF is vmlinux's. A link's target can also be in a kernel module or in another BPF program. */
    private static boolean isKernelBtf(int id) throws BpfException {
        try (Fd btf = HostObjects.open(BpfCommand.BTF_GET_FD_BY_ID, id, "a link's BTF")) {
            return btf != null && "vmlinux".equals(name(btf, 16));
        }
    }
}
