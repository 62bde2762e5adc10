package dev.bpfjfr.collector.programs;

import dev.bpfjfr.linux.KernelFiles;
import dev.bpfjfr.linux.PidNamespace;
import dev.bpfjfr.linux.process.Tracee;
import org.jspecify.annotations.Nullable;

/**
 * A process that holds a program.
 *
 * @param pid in the JVM's PID namespace, if the process is there
 * @param hostPid of one that is not, if the collector sees the host's pids
 */
record Holder(String name, @Nullable Integer pid, @Nullable Integer hostPid) {
    /**
     * Null if it has ended.
     *
     * @param pid as the collector sees it
     */
    static @Nullable Holder of(int pid, Tracee jvm) {
        String name = PidNamespace.nameOf(pid);
        if (name == null) {
            return null;
        } else if (jvm.sharesNamespace()) {
            return new Holder(name, pid, null);
        }
        String ids = KernelFiles.fields("/proc/" + pid + "/status").get("NSpid");
        return ids != null && PidNamespace.inodeAt("/proc/" + pid + "/ns/pid") == jvm.namespace()
                ? new Holder(name, Integer.valueOf(ids.substring(ids.lastIndexOf('\t') + 1)), null)
                : new Holder(name, null, PidNamespace.isInitial() ? (Integer) pid : null);
    }
}
