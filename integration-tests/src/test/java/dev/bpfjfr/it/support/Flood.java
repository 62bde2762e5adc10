package dev.bpfjfr.it.support;

import java.nio.file.Path;
import java.util.Map;

/** The sources that each get one record for each call of the workload's {@code flood}. */
public final class Flood {
    /** From each source's name in {@code bpf.DataLoss} to its event type. */
    public static final Map<String, String> TYPES = Map.of(
            "bpf.flood.reserved", "bpf.flood.reserved",
            "bpf.flood.copied", "bpf.flood.copied",
            "bpf.flood.sampled", "bpf.flood.sampled",
            "syscall:getpgid", "bpf.Call",
            "tracepoint:syscalls:sys_exit_getpgid", "bpf.tracepoint.syscalls.sys_exit_getpgid");

    private Flood() {}

    public static String options(Path object) {
        return "load=" + object + ",var.target_pid=%p,maps.reserved.type=call,maps.copied.type=call,"
                + "maps.sampled.type=call,probe=syscall:getpgid,probe=tracepoint:syscalls:sys_exit_getpgid";
    }
}
