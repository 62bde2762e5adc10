package dev.bpfjfr.linux.bpf;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Capability;
import dev.bpfjfr.linux.Errno;
import org.jspecify.annotations.Nullable;

/** Finds out whether this process may use BPF at all, without loading anything. */
public final class BpfAccess {
    private BpfAccess() {}

    /** Null unless the kernel or a seccomp filter refuses it. */
    public static @Nullable BpfException refusal() {
        // The kernel checks for CAP_BPF before it finds that there is nothing to load.
        Errno error = Errno.of(BpfCommand.BTF_LOAD.run());
        return error.isDenial() || error.equals(Errno.ENOSYS)
                ? new BpfException(
                        "use BPF", "bpf(2)", error, error.remedy("", Capability.CAP_BPF, Capability.CAP_PERFMON))
                : null;
    }
}
