package dev.bpfjfr.linux;

import java.util.HashMap;
import java.util.Map;

/** An error number. Those named here are the same on x86-64 and arm64. */
public record Errno(int number) {
    private static final Map<Integer, String> DESCRIPTIONS = new HashMap<>();

    public static final Errno EPERM = known(1, "EPERM (operation not permitted)");
    public static final Errno ENOENT = known(2, "ENOENT (not found)");
    public static final Errno ESRCH = known(3, "ESRCH (no such process)");
    public static final Errno EINTR = known(4, "EINTR (interrupted)");
    public static final Errno E2BIG = known(7, "E2BIG (too large)");
    public static final Errno EAGAIN = known(11, "EAGAIN (try again)");
    public static final Errno ENOMEM = known(12, "ENOMEM (out of memory)");
    public static final Errno EACCES = known(13, "EACCES (permission denied)");
    public static final Errno EBUSY = known(16, "EBUSY (busy)");
    public static final Errno EEXIST = known(17, "EEXIST (already there)");
    public static final Errno ENODEV = known(19, "ENODEV (no such device)");
    public static final Errno EINVAL = known(22, "EINVAL (invalid argument)");
    public static final Errno EMFILE = known(24, "EMFILE (too many open files)");
    public static final Errno ENOSPC = known(28, "ENOSPC (no space left)");
    public static final Errno EROFS = known(30, "EROFS (read-only file system)");
    public static final Errno ENOSYS = known(38, "ENOSYS (no such system call)");
    public static final Errno ELOOP = known(40, "ELOOP (symbolic link)");
    public static final Errno EILSEQ = known(84, "EILSEQ (not at an instruction)");
    public static final Errno EOPNOTSUPP = known(95, "EOPNOTSUPP (not supported)");
    public static final Errno EADDRNOTAVAIL = known(99, "EADDRNOTAVAIL (no such address)");
    public static final Errno ENOTSUPP = known(524, "ENOTSUPP (not supported)");

    private static Errno known(int number, String description) {
        DESCRIPTIONS.put(number, description);
        return new Errno(number);
    }

    /** The error in a negative result, as system calls and libbpf return them. */
    public static Errno of(long result) {
        return new Errno((int) -result);
    }

    public boolean isIn(long result) {
        return result == -number;
    }

    public boolean isDenial() {
        return equals(EPERM) || equals(EACCES);
    }

    /** The remedy for an error that any call can give, such as EPERM or EMFILE. For other errors, {@code otherwise}. */
    public String remedy(String otherwise, Capability... needed) {
        if (isDenial()) {
            return Capability.remedy(needed);
        } else if (equals(EMFILE)) {
            return "Raise 'ulimit -n'.";
        } else if (equals(ENOMEM)) {
            return "Free some memory, or raise the container's limit.";
        } else if (equals(ENOSYS)) {
            return "Use a kernel with BPF and perf events, and check that no seccomp filter hides them.";
        }
        return otherwise;
    }

    @Override
    public String toString() {
        return DESCRIPTIONS.getOrDefault(number, "errno " + number);
    }
}
