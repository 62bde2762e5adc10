package dev.bpfjfr.linux;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** This process's PID namespace. Perf records and the JVM use its ids, whereas BPF programs see the host's. */
public final class PidNamespace {
    private static final long INITIAL_INODE = 0xEFFFFFFCL;
    private static final long INODE = inodeAt("/proc/self/ns/pid");

    /** False where /proc was mounted for an outer namespace, and so uses other ids. */
    private static final boolean PROC_IS_OURS =
            !KernelFiles.fields("/proc/self/status").getOrDefault("NSpid", "").contains("\t");

    private PidNamespace() {}

    public static long inode() {
        return INODE;
    }

    public static boolean isInitial() {
        return INODE == INITIAL_INODE;
    }

    /** Whether the ids in /proc are this namespace's. */
    public static boolean ownsProc() {
        return PROC_IS_OURS;
    }

    /** The kernel's name for a running thread, or null. */
    public static @Nullable String nameOf(int tid) {
        return PROC_IS_OURS ? KernelFiles.text("/proc/" + tid + "/comm") : null;
    }

    /** The process id of a running thread, or null. */
    public static @Nullable Integer processOf(int tid) {
        String pid =
                PROC_IS_OURS ? KernelFiles.fields("/proc/" + tid + "/status").get("Tgid") : null;
        return pid == null ? null : Integer.valueOf(pid);
    }

    /** The ids of this process's threads in its own PID namespace, even if /proc belongs to an outer one. */
    public static List<Integer> ownThreads() {
        return KernelFiles.names("/proc/self/task").stream()
                .map(task -> KernelFiles.fields("/proc/self/task/" + task + "/status")
                        .getOrDefault("NSpid", task))
                .map(ids -> Integer.valueOf(ids.substring(ids.lastIndexOf('\t') + 1)))
                .toList();
    }

    /**
     * The inode in a link such as {@code /proc/self/ns/pid}. A kernel without PID namespaces has no such link, and gets
     * the initial namespace's inode.
     */
    public static long inodeAt(String path) {
        String link = KernelFiles.link(path);
        return link == null ? INITIAL_INODE : Long.parseLong(link, link.indexOf('[') + 1, link.length() - 1, 10);
    }
}
