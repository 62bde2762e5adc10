package dev.bpfjfr.collector.attach;

import dev.bpfjfr.linux.KernelFiles;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A HotSpot JVM, as /proc shows it. */
record JvmProcess(int pid, JavaCommand command) {
    // The kernel keeps 15 characters of a thread's name.
    private static final String VM_THREAD = "VM Thread";
    private static final String SERVICE_THREAD = "Service Thread";
    private static final String NOTIFICATION_THREAD = "Notification Th";
    static final String SET_UP_THREAD = "bpfjfr-setup";

    /** Empty for any other process, and for a JVM in a nested PID namespace. */
    static Optional<JvmProcess> inThisNamespace(int pid) {
        String proc = "/proc/" + pid + "/";
        Map<String, String> status = KernelFiles.fields(proc + "status");
        // One thread is all that a zombie has, or a JVM's child before its exec, which still maps libjvm.so.
        if (status.getOrDefault("Threads", "1").equals("1")
                || status.getOrDefault("NSpid", "").contains("\t")
                || !threadNames(proc + "task").contains(VM_THREAD)) {
            return Optional.empty();
        }
        // A JVM whose maps are closed to us counts, so that attaching fails and names the missing capability.
        List<String> maps = KernelFiles.lines(proc + "maps");
        String name = KernelFiles.text(proc + "comm");
        String arguments = KernelFiles.text(proc + "cmdline");
        if (name == null || arguments == null || arguments.isEmpty() || (!maps.isEmpty() && !hasLibjvm(maps))) {
            return Optional.empty();
        }
        return Optional.of(new JvmProcess(pid, JavaCommand.parse(name, arguments)));
    }

    /** @param maps the lines of {@code /proc/PID/maps} */
    static boolean hasLibjvm(List<String> maps) {
        return maps.stream().anyMatch(line -> line.matches(".*/libjvm\\.so( \\(deleted\\))?"));
    }

    /** @param tasks a directory such as {@code /proc/PID/task} */
    static List<String> threadNames(String tasks) {
        return KernelFiles.names(tasks).stream()
                .map(tid -> String.valueOf(KernelFiles.text(tasks + "/" + tid + "/comm")))
                .toList();
    }

    /**
     * Whether it is ready for attach. Early on, SIGQUIT kills a JVM or is lost, and while its agents and its
     * {@code -XX:StartFlightRecording} start, another agent would race with them. HotSpot starts the notification thread
     * after all of those. Without that thread, the service thread at least shows that signals are served.
     */
    boolean hasStarted() {
        String proc = "/proc/" + pid + "/";
        List<String> threads = threadNames(proc + "task");
        String flags = KernelFiles.text(proc + "cmdline") + KernelFiles.text(proc + "environ");
        return threads.contains(flags.contains("-XX:-UseNotificationThread") ? SERVICE_THREAD : NOTIFICATION_THREAD)
                && !threads.contains(SET_UP_THREAD);
    }

    String describe() {
        return pid + " (" + command.shortName() + ")";
    }
}
