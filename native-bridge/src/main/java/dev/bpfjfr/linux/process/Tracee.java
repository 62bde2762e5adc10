package dev.bpfjfr.linux.process;

import dev.bpfjfr.linux.KernelFiles;
import dev.bpfjfr.linux.PidNamespace;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The JVM that this process traces: itself, unless {@link #select} has named another. A process never traces two. */
public final class Tracee {
    private static volatile @Nullable OtherProcess other;

    private Tracee() {}

    /** Must come before any probe is prepared. */
    public static void select(OtherProcess process) {
        other = process;
    }

    /** Null if this process traces itself. */
    public static @Nullable OtherProcess other() {
        return other;
    }

    /** In this process's namespace, as system calls and perf records have it. */
    public static int pid() {
        OtherProcess process = other;
        return process == null ? (int) ProcessHandle.current().pid() : process.pid();
    }

    /** In its own namespace, as events have it. */
    public static int localPid() {
        OtherProcess process = other;
        return process == null ? pid() : process.localPid();
    }

    /** A path to one of its files under /proc. */
    public static String proc(String file) {
        OtherProcess process = other;
        return process == null ? "/proc/self/" + file : process.proc(file);
    }

    /** The inode of its PID namespace. */
    public static long namespace() {
        return other == null ? PidNamespace.inode() : PidNamespace.inodeAt(proc("ns/pid"));
    }

    /** Whether its ids are this process's. */
    public static boolean sharesNamespace() {
        return namespace() == PidNamespace.inode();
    }

    /** By the ids of this process's namespace. */
    public static List<Integer> threads() {
        return other == null
                ? PidNamespace.ownThreads()
                : KernelFiles.names(proc("task")).stream().map(Integer::valueOf).toList();
    }
}
