package dev.bpfjfr.linux.bpf;

import dev.bpfjfr.linux.btf.BtfType;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A copy of a program's {@code bpf_prog_info}.
 *
 * @param shortName at most 15 characters; the full name is the first function's
 * @param btfId 0 if the program has no BTF
 * @param loadTime nanoseconds on CLOCK_BOOTTIME
 * @param functions the main function, then its subprograms
 */
public record ProgramInfo(
        int id, int type, String tag, String shortName, int btfId, long loadTime, List<Subprogram> functions) {
    /**
     * One function. What the kernel withheld, or does not have, is null.
     *
     * @param btfType the id of its {@link BtfType.Func}, or 0
     */
    public record Subprogram(
            int btfType,
            @Nullable String tag,
            @Nullable Long address,
            @Nullable Integer size,
            @Nullable ByteBuffer code,
            List<Line> lines) {}

    /** A {@code bpf_line_info}. File and source are offsets of strings in the program's BTF. */
    public record Line(@Nullable Integer codeOffset, int file, int source, int number) {}

    private static final EnumNames TYPES = new EnumNames("unspec socket_filter kprobe sched_cls sched_act"
            + " tracepoint xdp perf_event cgroup_skb cgroup_sock lwt_in lwt_out lwt_xmit sock_ops sk_skb"
            + " cgroup_device sk_msg raw_tracepoint cgroup_sock_addr lwt_seg6local lirc_mode2 sk_reuseport"
            + " flow_dissector cgroup_sysctl raw_tracepoint_writable cgroup_sockopt tracing struct_ops ext"
            + " lsm sk_lookup syscall netfilter");

    /** The type as bpftool names it, or its number if it is newer than this code. */
    public String typeName() {
        return TYPES.of(type);
    }
}
